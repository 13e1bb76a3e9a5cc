"""A study as a whole: one run of it, and the folder that it leaves."""
