"""The classifiers. Importing one loads neither scikit-learn nor numba; its `fast_path` may."""
