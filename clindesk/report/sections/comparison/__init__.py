"""The classifiers and existing scores side by side."""
