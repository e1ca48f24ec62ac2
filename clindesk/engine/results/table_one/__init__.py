"""Table 1: its columns, their figures and their tests."""
