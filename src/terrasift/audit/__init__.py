"""Auditing a geologic map: its units, their kinds of terrain, and their contacts."""
