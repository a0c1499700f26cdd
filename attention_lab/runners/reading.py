"""Typed text becomes a Sentence, or a clear refusal."""

import unicodedata

from attention_lab.locales import say
from attention_lab.model import InputError, Tokenizer
from attention_lab.runs.sentence import Sentence

MAX_CHARACTERS, LONGEST_TOKEN = 20_000, 20
"""A text is refused unread if it has more characters than this, and than this many for each token of the limit."""


def typed_text(text: str, limit: int, role: str = "source") -> str:
    """Return the text trimmed, or refuse it. `role` names its box and `limit` is in tokens, both for the message."""
    what = say(f"role.{role}")
    if not isinstance(text, str):
        raise InputError(say("error.not_text", what=what, type=type(text).__name__))
    if len(text) > max(MAX_CHARACTERS, LONGEST_TOKEN * limit):
        raise InputError(say("error.characters", what=what, count=len(text), limit=limit))
    text = text.strip()
    categories = [unicodedata.category(character) for character in text]
    if "Cs" in categories:
        raise InputError(say("error.unicode", place=categories.index("Cs") + 1))
    # Separators (Z) and controls (C) cannot be seen, so a box that holds only those looks empty.
    if all(category[0] in "ZC" for category in categories):
        raise InputError(say(f"error.empty.{role}"))
    return text


def check_length(count: int, limit: int, role: str) -> None:
    if count > limit:
        raise InputError(say("error.too_long", what=say(f"role.{role}"), count=count, limit=limit))


def read_sentence(text: str, tokenizer: Tokenizer, max_length: int, role: str = "source") -> Sentence:
    text = typed_text(text, max_length, role)
    tokens = tokenizer.read(text)
    if all(token.special for token in tokens):
        raise InputError(say(f"error.empty.{role}"))
    check_length(len(tokens), max_length, role)
    return Sentence.of(text, tokens)


def has_foreign_script(text: str) -> bool:
    """Whether a fifth of the letters or more are not Latin."""
    letters = [each for each in unicodedata.normalize("NFKC", text) if each.isalpha()]
    foreign = [each for each in letters if not (each.isascii() or unicodedata.name(each, "").startswith("LATIN"))]
    return bool(letters) and 5 * len(foreign) >= len(letters)
