"""What a metric is, and one class for each kind: its formula, influence and interval."""
