"""Predictors become the features that a classifier sees."""
