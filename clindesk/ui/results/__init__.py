"""Step 4: the pages of a result."""
