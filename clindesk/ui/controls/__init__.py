"""Widgets, layouts and dialogs that any panel may use."""
