"""What a new table's columns seem to be for."""
