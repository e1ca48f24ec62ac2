"""A sheet's cells become typed columns."""
