"""The sections about a run's results."""
