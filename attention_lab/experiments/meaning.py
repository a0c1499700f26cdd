"""What a token's vector means: the words that lie nearest to it, at the embedding and after each layer."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity, normalize

from attention_lab.analysis.words import words_of
from attention_lab.bounds import one_of, whole, whole_in_range
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.base import BaseRunner
from attention_lab.runs.intervention import UNEDITED, Intervention
from attention_lab.runs.ranges import check_place
from attention_lab.runs.run import Floats
from attention_lab.runs.sentence import Sentence

MOST_WORDS = 50

Nearest = list[list[tuple[str, float]]]
"""By depth, labels with their cosines, the nearest first. Depth 0 is the embedding, and n + 1 is after layer n."""


@dataclass(frozen=True, eq=False)
class WordComparison:
    similarity: Floats
    """[depth]: the cosine between the word's two vectors. At the embedding it is 1."""
    nearest: tuple[Nearest, Nearest]


def nearest_words(
    model: BaseRunner,
    text: str,
    word: str | int,
    intervention: Intervention = UNEDITED,
    *,
    stack: str | None = None,
    count: int = 5,
    **given: Any,
) -> Nearest:
    """Return the words nearest to a word, or a token's position, at each depth. `stack` is by default the text's."""
    stack = _stack(model, stack)
    return _nearest(model, stack, _vectors(model, text, word, intervention, stack, given), count)


def compare_word(
    model: BaseRunner,
    text: str,
    other: str,
    word: str,
    intervention: Intervention = UNEDITED,
    *,
    stack: str | None = None,
    count: int = 5,
) -> WordComparison:
    """Measure how two texts pull the same word apart. `other` is run with those edits that fit any text."""
    stack = _stack(model, stack)
    first = _vectors(model, text, word, intervention, stack, {})
    second = _vectors(model, other, word, intervention.without_places, stack, {})
    nearest = _nearest(model, stack, first, count), _nearest(model, stack, second, count)
    return WordComparison(cosine_similarity(first, second).cpu().numpy(), nearest)


def _stack(model: BaseRunner, stack: str | None) -> str:
    model.require("states")
    if model.can.reads != "text":
        raise InputError(say("error.no_words"))
    stacks = [kind for kind in ("encoder", "decoder") if kind in model.sizes]
    return stacks[0] if stack is None else one_of("stack", stack, stacks)


def _vectors(
    model: BaseRunner, text: str, word: str | int, intervention: Intervention, stack: str, given: dict[str, Any]
) -> Tensor:
    """Return a word's [depth, d_model], as the mean of its tokens. Depth 0 is its embedding, with no position."""
    task = model.prepare_unanswered(text, **given)
    model.check(task, intervention)
    sentence = task.axes[stack][0]
    if not isinstance(word, str):
        check_place(task.shapes, stack, query=whole("word", word))
    positions = _positions(sentence, word) if isinstance(word, str) else [int(word)]
    states, table = model.states(task, intervention)[0][stack], model.embeddings(stack)[0]
    if table.size(1) != states.size(2):
        raise InputError(say("error.narrow_table"))
    embedded = table[[sentence.ids[at] for at in positions]] - table.mean(dim=0)
    return torch.cat([embedded[None], states[1:, positions]]).mean(dim=1)


def _positions(sentence: Sentence, word: str) -> list[int]:
    for each in words_of(sentence):
        if each.label.casefold() == word.strip().casefold():
            return list(each.pieces)
    raise InputError(say("error.no_word", word=word[:50], text=sentence.text))


@torch.no_grad()
def _nearest(model: BaseRunner, stack: str, vectors: Tensor, count: int) -> Nearest:
    whole_in_range("count", count, 1, MOST_WORDS)
    table, label = model.embeddings(stack)
    # Tokens that training hardly met lie near the table's mean, and without the centring near everything.
    centred = table - table.mean(dim=0)
    top = (normalize(vectors) @ normalize(centred, out=centred).T).topk(min(count, len(table)))
    rows = zip(top.indices.tolist(), top.values.tolist(), strict=True)
    return [list(zip(map(label, tokens), cosines, strict=True)) for tokens, cosines in rows]
