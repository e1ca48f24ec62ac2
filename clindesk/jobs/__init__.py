"""Worker processes, with progress and cancelling."""
