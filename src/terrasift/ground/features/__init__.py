"""Every site's features: measured in batches, gathered, and stored."""
