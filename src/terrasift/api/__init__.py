"""The public Python interface, whose names ``terrasift`` itself gives."""
