"""A result becomes sentences and sections."""
