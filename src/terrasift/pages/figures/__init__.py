"""Charts, matrices and pictures of the ground."""
