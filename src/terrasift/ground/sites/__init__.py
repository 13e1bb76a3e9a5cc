"""The equal-area site grid, the local window of a site, and its unit."""
