"""A Transformer small enough to train in front of a class, healthy or with a classic bug."""
