"""A final model, used on patients that it was not fitted to."""
