"""Measurements that need the model, or its parts, to run again."""
