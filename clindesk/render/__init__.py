"""Figures and sections onto the screen, a report onto PDF."""
