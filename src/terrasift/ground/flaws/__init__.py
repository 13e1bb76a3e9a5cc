"""Flaws of a DEM: steps between tiles, and ground that was filled in and not measured."""
