"""Shapley values: how far each predictor moves a patient's risk from the average."""
