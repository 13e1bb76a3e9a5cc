"""Reading tables: of features, places and names."""
