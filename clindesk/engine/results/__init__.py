"""What a run found, and the estimates worked out from it."""
