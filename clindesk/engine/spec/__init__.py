"""The plan of a run: what to fit, and which settings to search."""
