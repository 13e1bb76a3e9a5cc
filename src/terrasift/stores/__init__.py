"""The typed, versioned results that the stages pass on, and their tables."""
