"""Hugging Face models. Importing anything here but `fetching` needs the transformers package."""
