"""All that a mapper has said, and the file that keeps it: mapping.gpkg."""
