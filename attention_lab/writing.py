"""Writes the files that users ask for: whole or not at all, and never over another file unless told to."""

import errno
import os
from pathlib import Path

from attention_lab.locales import say
from attention_lab.model import InputError, write_atomically


def check_writable(path: Path, overwrite: bool = False) -> None:
    """Raise the InputError that `write_file` would, so that a command can refuse before it does any long work."""
    try:
        exists, folder = path.exists(), path.resolve().parent
    except OSError as error:
        raise InputError(say("file.unwritable", path=path, reason=error.strerror)) from error
    if exists and not path.is_file():
        raise InputError(say("file.not_a_file", path=path))
    if exists and not overwrite:
        raise InputError(say("file.exists", path=path))
    if not folder.is_dir():
        raise InputError(say("file.no_folder", path=path, folder=folder))
    if not os.access(folder, os.W_OK) or (exists and not os.access(path, os.W_OK)):
        raise InputError(say("file.unwritable", path=path, reason=os.strerror(errno.EACCES)))


def write_file(path: Path, content: bytes, overwrite: bool = False) -> None:
    """Write the file whole, or raise an InputError that names the cause and leave the disk as it was."""
    check_writable(path, overwrite)
    try:
        write_atomically(path, content, overwrite)
    except FileExistsError as error:
        raise InputError(say("file.exists", path=path)) from error
    except OSError as error:
        raise InputError(say("file.unwritable", path=path, reason=error.strerror)) from error
