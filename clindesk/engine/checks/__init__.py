"""Reasons to doubt a result, found before and after the run."""
