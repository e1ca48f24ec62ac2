"""What is inside a final model."""
