"""Labelled cells as polygons that are ready to edit, and the lines between them."""
