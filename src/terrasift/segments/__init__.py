"""Connected regions of like terrain: neighbours, persistent factors, and their tree."""
