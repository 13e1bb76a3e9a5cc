"""Ready-made studies of real data, and their downloads."""
