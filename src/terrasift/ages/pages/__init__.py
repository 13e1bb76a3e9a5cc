"""The ages in a report."""
