"""A table's columns as a target and predictors, and the roles proposed for them."""
