"""The mapped unit of each site."""
