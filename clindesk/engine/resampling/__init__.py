"""Validation schemes, and the splits that they draw."""
