"""Anatomy's "What a vector means": a word's nearest words at each depth, in one sentence or two."""

from typing_extensions import TypedDict

from attention_lab.analysis.words import words_of
from attention_lab.experiments.meaning import Nearest, compare_word, nearest_words
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.base import BaseRunner
from attention_lab.ui.scene import Scene
from attention_lab.ui.serving.host import Host


class MeaningScene(Scene):
    word: str = ""
    """The word that was clicked. If the text no longer has it, the longest word stands in."""
    other: str = ""


class SecondMeaning(TypedDict):
    nearest: Nearest
    similarity: list[float]


class Meaning(TypedDict):
    words: list[str]
    word: str
    nearest: Nearest
    second: SecondMeaning | None
    """None if there is no other text, or the word is not in it."""


def meaning(host: Host, scene: MeaningScene) -> Meaning:
    model = host.model(scene.model)
    if model.can.reads != "text":
        raise InputError(say("error.no_words"))
    words, others = _words(model, scene.text), _words(model, scene.other) if scene.other.strip() else {}
    if not words:
        raise InputError(say("error.only_special"))
    chosen = max(words, key=lambda each: (each == scene.word.casefold(), each in others, len(each)))
    word, second = words[chosen], None
    if chosen in others:
        found = compare_word(model, scene.text, scene.other, word, scene.intervention)
        nearest, second = (
            found.nearest[0],
            SecondMeaning(nearest=found.nearest[1], similarity=found.similarity.tolist()),
        )
    else:
        nearest = nearest_words(model, scene.text, word, scene.intervention)
    return {"words": list(words.values()), "word": word, "nearest": nearest, "second": second}


def _words(model: BaseRunner, text: str) -> dict[str, str]:
    """Return each word as it first stands in the text, under its case-folded form."""
    words: dict[str, str] = {}
    for each in words_of(model.prepare_unanswered(text).source):
        if not each.special:
            words.setdefault(each.label.casefold(), each.label)
    return words
