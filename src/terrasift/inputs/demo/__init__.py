"""A synthetic planet with known terrains, for the demo and for tests."""
