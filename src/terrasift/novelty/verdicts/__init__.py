"""Each cluster's verdict. ``rules`` decides it, from the evidence that ``judging`` gathers."""
