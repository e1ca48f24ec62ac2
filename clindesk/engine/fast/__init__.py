"""Quicker routes to the answers of scikit-learn's estimators, loaded only when needed."""
