"""Points, lines and polygons, from any file that holds them."""
