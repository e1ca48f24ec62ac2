"""The step “Use the model”: one patient, a second table, and sharing."""
