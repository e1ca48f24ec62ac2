"""Step 1: the table, its cleaning, and the roles of its columns."""
