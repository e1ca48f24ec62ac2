"""Figures and tables become drawings, with no widget."""
