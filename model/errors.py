"""The one error that users are meant to read."""


class InputError(ValueError):
    """Bad input. The message is fit to show to a user as it is."""
