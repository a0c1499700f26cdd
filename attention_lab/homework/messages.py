"""The checker's words. In the locales, their keys start with "homework."."""

import re

from attention_lab.locales import language, messages, say

PREFIX = "homework."


def catalogue() -> dict[str, str]:
    """Return every message of the checker, in the language being spoken."""
    return {key.removeprefix(PREFIX): text for key, text in messages(language()).items() if key.startswith(PREFIX)}


def message(key: str, /, **values: object) -> str:
    return say(f"homework.{key}", **values)


def gist(key: str) -> str:
    """Return a message's first line, without what differs from student to student."""
    return re.sub(r"\{.*?\}", "…", catalogue()[key].splitlines()[0]).rstrip(":")
