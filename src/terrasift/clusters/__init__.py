"""Segments, the methods that cluster them, and the indexes that score the clusters."""
