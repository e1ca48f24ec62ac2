"""The support vector machine with a Gaussian kernel."""
