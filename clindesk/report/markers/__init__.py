"""Tests and markers in words, tables and figures."""
