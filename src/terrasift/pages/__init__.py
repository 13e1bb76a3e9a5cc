"""What the subjects' pages share: the map, figures, templates and GIS writers."""
