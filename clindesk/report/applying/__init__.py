"""Sections about a final model and its use on other patients."""
