"""The map's contacts, and whether the ground changes across them."""
