"""How far two studies of the same ground agree."""
