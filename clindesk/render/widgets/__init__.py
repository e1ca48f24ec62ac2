"""Blocks on screen."""
