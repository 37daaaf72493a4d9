"""Every example of the two papers, rerun with the public names of symlogdens."""
