"""The user's recorded steps, and what they do to a table."""
