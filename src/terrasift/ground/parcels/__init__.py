"""Parcels: small patches whose edges follow the ground."""
