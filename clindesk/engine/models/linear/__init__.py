"""Classifiers with a straight boundary."""
