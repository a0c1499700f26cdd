"""A conversation becomes the one text that a chat model reads, through the model's own template."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.reading import typed_text
from attention_lab.runs.sentence import Sentence, Turn

from .reader import Reader

ROLES = ("system", "user", "assistant")
MOST_MESSAGES = 200
SLOT = "\ue000"
"""Stands for a message, to find what the template puts between them. It is of Unicode's private use area."""


def read_conversation(reader: Reader, messages: Sequence[Any]) -> Sentence:
    """Return the templated text, with its `turns`. The template's own tokens are marked as special."""
    _check(messages, reader.limit)
    text = _rendered(reader, messages)
    between = _rendered(reader, [{**each, "content": SLOT} for each in messages]).split(SLOT)
    turns, end = [], 0
    for number, (message, before) in enumerate(zip(messages, between, strict=False)):
        # Some templates trim a message, and some leave one out.
        if (start := text.find(content := message["content"].strip(), end + len(before))) >= 0:
            turns.append(Turn(number, message["role"], start, end := start + len(content)))
    sentence = reader.read(text, framed=False)[0]
    pieces = (
        piece
        if any(turn.start < piece.end and piece.start < turn.end for turn in turns)
        else replace(piece, special=True)
        for piece in sentence.pieces
    )
    return Sentence(text, tuple(pieces), tuple(turns))


def _check(messages: Sequence[Any], limit: int) -> None:
    if not 1 <= len(messages) <= MOST_MESSAGES:
        raise InputError(say("chat.count", count=len(messages), limit=MOST_MESSAGES))
    for number, message in enumerate(messages):
        if not isinstance(message, Mapping) or message.get("role") not in ROLES or "content" not in message:
            raise InputError(say("chat.message", number=number, roles=", ".join(ROLES)))
        # A model may have replied with nothing, and a system message may be empty on purpose.
        if message["role"] == "user" or not isinstance(message["content"], str) or message["content"].strip():
            typed_text(message["content"], limit)


def _rendered(reader: Reader, messages: Sequence[Any]) -> str:
    from jinja2 import TemplateError

    try:
        return reader.tokenizer.apply_chat_template(list(messages), add_generation_prompt=True, tokenize=False)
    except TemplateError as error:
        raise InputError(say("chat.template", reason=error)) from error
