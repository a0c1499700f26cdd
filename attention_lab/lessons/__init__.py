"""Guided lessons, as data files. docs/teaching.md has their format."""
