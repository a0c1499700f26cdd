"""The words that users read. Python and the browser share them: a folder a language, a file a subject.

What only the commands print is in terminal/, in English.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent
ENGLISH = "en"

_language = ContextVar("language", default=ENGLISH)


@cache
def languages() -> tuple[str, ...]:
    return tuple(sorted(path.parent.name for path in FOLDER.glob("*/page.json")))


def read_folder(name: str) -> dict[str, str]:
    files = sorted((FOLDER / name).glob("*.json"))
    return {key: text for path in files for key, text in json.loads(path.read_bytes()).items()}


@cache
def messages(language: str = ENGLISH) -> dict[str, str]:
    """Return a language's messages by key. English stands in for any that it lacks."""
    own = read_folder(language)
    return own if language == ENGLISH else messages() | own


@cache
def page_messages(language: str = ENGLISH) -> dict[str, str]:
    """Return the messages that a browser is sent: all but the homework checker's, which only its command prints."""
    return {key: text for key, text in messages(language).items() if not key.startswith("homework.")}


@cache
def terminal_messages() -> dict[str, str]:
    return read_folder("terminal")


def language() -> str:
    return _language.get()


@contextmanager
def speaking(*wishes: object) -> Iterator[None]:
    """Inside, and in this thread alone, `say` uses the first of those languages that it has. "uk-UA" finds "uk"."""
    codes = (code for wish in wishes for code in (str(wish).lower(), str(wish).lower().partition("-")[0]))
    token = _language.set(next((code for code in codes if code in languages()), ENGLISH))
    try:
        yield
    finally:
        _language.reset(token)


def say(key: str, /, **values: object) -> str:
    return (messages(language()).get(key) or terminal_messages()[key]).format(**values)
