"""The accuracy of densities made from exact moments, beside other methods."""
