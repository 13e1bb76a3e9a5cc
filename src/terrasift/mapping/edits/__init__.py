"""What a mapper changed in a draft, found by its baseline and turned into rows of their work."""
