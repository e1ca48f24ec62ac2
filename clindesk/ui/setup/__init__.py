"""Steps 2 and 3: the classifiers and the validation scheme."""
