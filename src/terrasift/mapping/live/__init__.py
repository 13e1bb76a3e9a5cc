"""``terrasift map``: a local page on which each stroke redraws the map."""
