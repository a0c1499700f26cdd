"""A Run as a file to keep."""
