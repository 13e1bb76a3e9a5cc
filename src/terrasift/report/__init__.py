"""The pages and figures of the report."""
