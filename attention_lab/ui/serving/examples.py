"""The sentences that a model opens on."""

import json
from functools import cache
from pathlib import Path
from typing import Any, cast

from typing_extensions import TypedDict

from attention_lab.model import InputError
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runners.own.runner import Runner
from attention_lab.training.replay import read_replay

EXAMPLES = Path(__file__).with_name("examples.json")


class Examples(TypedDict):
    sentences: list[str]
    orders: list[str]
    """The same words in two orders, or nothing."""
    masked: str
    """A sentence whose answer the masks change."""
    neighbour: str
    """A long sentence, to share a padded batch with."""
    pair: str | None
    """The second text, for a model that has no answer without one."""


@cache
def stored_examples() -> dict[str, Any]:
    return json.loads(EXAMPLES.read_bytes())


def built_in_examples(can: Capabilities) -> Examples:
    stored = stored_examples()
    sentences = stored["sentences"].get(can.purpose, stored["sentences"]["encode"])
    return {
        "sentences": sentences,
        "orders": stored["orders"].get(can.purpose, []),
        "masked": stored["masked"].get(can.purpose, sentences[0]),
        "neighbour": stored["neighbour"],
        "pair": stored["pairs"].get(can.purpose),
    }


def own_examples(model: BaseRunner, folder: Path | None) -> Examples:
    """Return examples for a model that the host brought: from its own data if that is known, and short enough."""
    own, built_in = [*model.examples, *_from_replay(folder)], built_in_examples(model.can)
    if not own and not model.can.textbook:
        return built_in
    sentences = _fitted(cast(Runner, model), own or built_in["sentences"]) if model.can.textbook else own
    orders = ([text, " ".join(reversed(text.split()))] for text in sentences)
    return {
        "sentences": sentences,
        "orders": next((pair for pair in orders if pair[0] != pair[1]), [sentences[0]] * 2),
        "masked": sentences[0],
        "neighbour": sentences[-1],
        "pair": built_in["pair"],
    }


@cache
def _from_replay(folder: Path | None) -> list[str]:
    try:
        return [each["source"] for each in read_replay(folder)["probes"]] if folder else []
    except (InputError, KeyError):
        return []


def _fitted(model: Runner, texts: list[str]) -> list[str]:
    """Cut the texts to the model's limit, and sort them by length, so that a batch with the last has padding."""

    def length(text: str) -> int:
        return len(model.tokenizer.read(text))

    def shortened(text: str) -> str:
        while text and length(text) > model.config.max_length:
            text = text.rpartition(" ")[0] or text[:-1]
        return text

    return sorted(dict.fromkeys(map(shortened, texts)), key=length)
