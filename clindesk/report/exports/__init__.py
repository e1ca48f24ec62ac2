"""A result as JSON, spreadsheet rows and terminal text."""
