"""Rasters, grids, catalogues and lines that add features to the terrain's."""
