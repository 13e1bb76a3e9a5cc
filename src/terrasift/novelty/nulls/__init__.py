"""Null planets, on which the mapped units explain all terrain."""
