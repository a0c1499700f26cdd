"""The recipes of the bundled models. See docs/bundled-models.md."""
