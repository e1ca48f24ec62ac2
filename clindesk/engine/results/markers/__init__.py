"""Tests and markers as they stand: their AUCs, cut-offs, comparisons and combination."""
