"""A regression for use without ClinDesk: on paper, and in a spreadsheet."""
