"""Drafting a map: its polygons and contacts, and the places to ask the mapper about."""
