"""Rasters and catalogues of points that add features to the terrain's."""
