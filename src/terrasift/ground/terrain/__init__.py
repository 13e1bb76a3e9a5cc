"""Terrain features: arrays in, numbers out."""
