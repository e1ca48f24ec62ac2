"""Statistics of predictions, in numpy alone."""
