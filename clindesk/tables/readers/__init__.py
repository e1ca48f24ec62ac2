"""A file becomes a sheet of cells."""
