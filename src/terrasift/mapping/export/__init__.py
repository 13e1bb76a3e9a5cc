"""A draft as files: for a GIS, and as a page."""
