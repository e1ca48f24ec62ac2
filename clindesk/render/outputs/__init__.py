"""Blocks as a PDF, a picture or a copied table."""
