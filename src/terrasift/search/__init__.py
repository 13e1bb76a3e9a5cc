"""Finding more ground of one kind, and setting two studies side by side."""
