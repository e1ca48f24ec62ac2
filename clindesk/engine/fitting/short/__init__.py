"""Short models and points scores, projected from the full regression of each training set."""
