"""Fitting, tuning and choosing inside the folds, and what that costs."""
