"""The SQLite file that a room lives in. docs/formats.md describes it."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain, count
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from attention_lab.locales import say
from attention_lab.model import InputError

FORMAT_VERSION = 1
TABLES = f"""
BEGIN;
CREATE TABLE room (format_version INTEGER NOT NULL, secret BLOB NOT NULL, lead TEXT);
CREATE TABLE students (number INTEGER PRIMARY KEY, token TEXT NOT NULL UNIQUE);
CREATE TABLE votes (lesson TEXT, step INTEGER, student INTEGER, choice INTEGER, PRIMARY KEY (lesson, step, student));
CREATE TABLE revealed (lesson TEXT, step INTEGER, PRIMARY KEY (lesson, step));
PRAGMA user_version = {FORMAT_VERSION};
"""


def connect(path: Path | None = None) -> sqlite3.Connection:
    """Open a room's database, with empty tables if it is new. With no path it is in memory."""
    database = sqlite3.connect(path or ":memory:", check_same_thread=False)
    try:
        # Otherwise SQLite leaves what was deleted readable in the file.
        database.execute("PRAGMA secure_delete = ON")
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise InputError(say("serve.room_newer", path=path))
        if not version:
            database.executescript(TABLES)
            database.execute("INSERT INTO room VALUES (?, ?, NULL)", (FORMAT_VERSION, secrets.token_bytes()))
            database.commit()
    except sqlite3.DatabaseError as error:
        raise InputError(say("serve.room_broken", path=path, reason=error)) from error
    return database


def rooms_folder() -> Path:
    data = os.environ.get("ATTENTION_LAB_DATA") or platformdirs.user_data_path("attention-lab", appauthor=False)
    return Path(data) / "rooms"


@contextmanager
def stored_room(port: int) -> Iterator[sqlite3.Connection]:
    """Open the room for a server on that port, and keep other servers out of it meanwhile."""
    with ExitStack() as held:
        try:
            path = _claim(port, held)
        except OSError as error:
            print(say("serve.room_unsaved", reason=error))
            path = None
        yield held.enter_context(closing(connect(path)))


def _claim(port: int, held: ExitStack) -> Path:
    """Lock that port's room, or else the latest that no server has open, so that a class can move to another port."""
    folder = rooms_folder()
    folder.mkdir(0o700, parents=True, exist_ok=True)
    known = sorted(folder.glob("*.sqlite"), key=lambda each: (each.stem != str(port), -each.stat().st_mtime))
    paths = chain(known, (folder / f"{number}.sqlite" for number in count(port)))
    while True:
        path = next(paths)
        with suppress(Timeout):
            held.enter_context(FileLock(path.with_suffix(".lock"), timeout=0, mode=0o600, thread_local=False))
            path.touch(0o600)
            return path
