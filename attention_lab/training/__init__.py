"""Training and scoring the models of `model/`."""
