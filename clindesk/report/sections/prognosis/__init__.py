"""The sections that only an outcome with follow-up times has."""
