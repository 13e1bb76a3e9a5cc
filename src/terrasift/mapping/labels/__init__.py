"""A mapper's labels: their files, and the ground that each one claims."""
