"""Readers for DEMs, geologic maps and tables, and the demo planet."""
