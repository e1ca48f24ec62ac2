"""Analyses that are added to a finished result."""
