"""Typed text becomes a Sentence, or a clear refusal."""

import unicodedata

from attention_lab.locales import say
from attention_lab.model import InputError, Tokenizer

from .sentence import Sentence

MAX_CHARACTERS = 20_000


def read_sentence(text: str, tokenizer: Tokenizer, max_length: int, role: str = "source") -> Sentence:
    """`role` is "source" or "target", for the message."""
    what = say(f"role.{role}")
    if not isinstance(text, str):
        raise InputError(say("error.not_text", what=what, type=type(text).__name__))
    if len(text) > MAX_CHARACTERS:
        raise InputError(say("error.characters", what=what, count=len(text), limit=max_length))
    text = text.strip()
    tokens = tokenizer.read(text)
    # Separators (Z) and controls (C) cannot be seen, so a box that holds only those looks empty.
    if all(unicodedata.category(character)[0] in "ZC" for character in text) or all(t.special for t in tokens):
        raise InputError(say(f"error.empty.{role}"))
    if len(tokens) > max_length:
        raise InputError(say("error.too_long", what=what, count=len(tokens), limit=max_length))
    return Sentence.of(text, tokens)


def has_foreign_script(text: str) -> bool:
    """Whether a fifth of the letters or more are not Latin."""
    names = [unicodedata.name(letter, "") for letter in unicodedata.normalize("NFKC", text) if letter.isalpha()]
    return bool(names) and 5 * sum(not name.startswith("LATIN") for name in names) >= len(names)
