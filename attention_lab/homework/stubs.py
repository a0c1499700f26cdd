"""A student's own copy of exercises/."""

from pathlib import Path

from attention_lab.model import BUNDLED, InputError, write_atomically
from attention_lab.shells import quoted

from .messages import message

STUBS = BUNDLED.parent / "exercises"


def copy_stubs(folder: Path) -> list[str]:
    """Return the lines to print. A file that is already there is somebody's work, and stays."""
    stubs = sorted(STUBS.glob("ex*.py"))
    if not stubs:
        raise InputError(message("copy.no_stubs", folder=STUBS))
    lines = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for stub in [STUBS / "README.md", *stubs]:
            copy = folder / stub.name
            if copy.exists():
                lines.append(message("copy.kept", path=copy))
            else:
                write_atomically(copy, stub.read_bytes(), overwrite=False)
                lines.append(message("copy.wrote", path=copy))
    except OSError as error:
        raise InputError(message("copy.cannot_write", folder=folder, reason=error.strerror)) from error
    return [*lines, message("copy.next", path=quoted(str(folder / stubs[0].name)))]
