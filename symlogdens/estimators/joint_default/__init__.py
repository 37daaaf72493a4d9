"""The default fit of several columns: a short mixture of warped location-scale components."""
