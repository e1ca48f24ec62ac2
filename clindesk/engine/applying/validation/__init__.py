"""What follows from an external validation: its precision, its rivals and a recalibration."""
