"""Someone else's equation, typed in and matched to a table."""
