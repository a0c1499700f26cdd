"""What differs between shells: cmd.exe has other quotes, and leaves `*` and `~` for the program to expand."""

import glob
import os
import re
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path


def quoted(word: str) -> str:
    """Return the word as it must be typed in this system's shell."""
    if sys.platform != "win32":
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w./\\:-]+", word) else f'"{word}"'


def program() -> str:
    """Return the words that start the lab as it was started now. A clone has no `attention-lab` command."""
    if Path(sys.argv[0]).name != "app.py":
        return "attention-lab"
    return f"{quoted(sys.executable)} {quoted(sys.argv[0])}"


def expanded(paths: Iterable[Path]) -> list[Path]:
    """Replace each pattern by its matches, in order. A name that exists, or matches nothing, stays as it is."""
    found: list[Path] = []
    for path in paths:
        # Only * and ?, since Windows allows brackets in a name.
        pattern = os.path.expanduser(path).replace("[", "[[]")  # noqa: PTH111
        matches = [] if os.path.lexists(path) else sorted(glob.glob(pattern))  # noqa: PTH207
        found += map(Path, matches or [str(path)])
    return found
