"""Pure functions on a Run."""
