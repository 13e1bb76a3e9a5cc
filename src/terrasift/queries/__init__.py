"""Questions that are put to a finished study."""
