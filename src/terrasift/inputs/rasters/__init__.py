"""Reading DEMs and other grids."""
