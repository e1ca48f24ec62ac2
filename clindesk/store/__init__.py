"""A study to and from its file."""
