"""The words that users read. Python and the browser share one file for each language.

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
    return tuple(sorted(path.stem for path in FOLDER.glob("*.json")))


@cache
def messages(language: str = ENGLISH) -> dict[str, str]:
    """The page's. English stands in for any that a language lacks."""
    own = json.loads((FOLDER / f"{language}.json").read_bytes())
    return own if language == ENGLISH else messages() | own


@cache
def terminal_messages() -> dict[str, str]:
    return json.loads((FOLDER / "terminal" / "en.json").read_bytes())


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
