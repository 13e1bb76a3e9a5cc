"""Features from rasters and catalogues, and what they add to a finding."""
