"""A result becomes lines, cells and labels."""
