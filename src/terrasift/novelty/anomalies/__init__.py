"""Connected regions that are unlike their unit, and sites that are unlike all others."""
