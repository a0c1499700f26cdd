"""Lets a command print to any terminal or log."""

import io
import sys


def print_any_character() -> None:
    """Escape what the output cannot encode. On Windows a log file has only the local code page's letters."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
