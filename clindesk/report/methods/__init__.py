"""What a run did, for a paper, and how to repeat it."""
