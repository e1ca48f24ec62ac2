"""A file becomes typed columns."""
