"""Standard output that survives the user's own text."""

import io
import sys


def print_any_character() -> None:
    """On Windows a log file has the local code page, which may lack a label's or a sentence's letters."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
