"""Landform maps, cell by cell: by clustering, or by classification from a geologist's labels."""
