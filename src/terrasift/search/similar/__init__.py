"""Search by example: the ground that is most like some given sites."""
