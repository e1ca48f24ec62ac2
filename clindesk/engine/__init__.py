"""Splits, classifiers, searches and statistics."""
