"""Keeps transformers' reports and progress bars off the terminal while the lab reads or writes a model."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

# The settings are the whole process's, so a second thread would take the quiet ones for the user's.
_CHANGING = threading.RLock()


@contextmanager
def quietly() -> Iterator[None]:
    """The user's own settings are put back afterwards."""
    from transformers.utils import logging

    with _CHANGING:
        verbosity = logging.get_verbosity()
        hook = logging.set_tqdm_hook(lambda make, args, options: make(*args, **options | {"disable": True}))
        logging.set_verbosity_error()
        try:
            yield
        finally:
            logging.set_verbosity(verbosity)
            logging.set_tqdm_hook(hook)
