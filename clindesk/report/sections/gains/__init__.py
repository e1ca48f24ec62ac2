"""What new predictors, or another run, gain on the same rows and folds."""
