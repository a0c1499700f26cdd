"""A model and an input become a Run."""
