"""How far each cluster lies from the mapped units."""
