"""Cluster validity: indexes and the choice of k."""
