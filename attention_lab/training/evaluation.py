"""How good a model is on held-out examples."""

import re
from collections import Counter
from collections.abc import Sequence
from random import Random

import torch

from attention_lab.locales import say

from .data.batches import Example, like_lengths
from .data.corpus import Pair
from .learners.learner import Learner

TOKENS_AT_ONCE = 2000
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
"""The letters of Thai, Lao, Japanese and Chinese, which put no spaces between words."""


@torch.no_grad()
def mean_loss(learner: Learner, examples: Sequence[Example], smoothing: float) -> float:
    batches = ([examples[row] for row in rows] for rows in like_lengths(examples, TOKENS_AT_ONCE, Random(0)))
    total = sum(learner.summed_loss(batch, smoothing).item() for batch in batches)
    return total / sum(example.predictions for example in examples)


@torch.no_grad()
def answers(learner: Learner, pairs: Sequence[Pair]) -> list[str]:
    """Return the model's translation or label for each pair's text. One over its limit is shortened."""
    sources = [learner.shortened(learner.encode(text)) for text, _ in pairs]
    given: dict[int, str] = {}
    for rows in like_lengths([*map(Example, sources)], TOKENS_AT_ONCE, Random(0)):
        given.update(zip(rows.tolist(), learner.answers([sources[row] for row in rows]), strict=True))
    return [given[row] for row in range(len(pairs))]


def scores(given: Sequence[str], pairs: Sequence[Pair], labelled: bool = False) -> dict[str, float]:
    """Score the answers `given` for the pairs: accuracy in per cent, or else corpus BLEU and chrF."""
    right = [answer for _, answer in pairs]
    if labelled:
        return {"accuracy": 100 * sum(map(str.__eq__, given, right)) / len(right)}
    # Imported late, so that the server and the other commands start without it.
    import sacrebleu

    by_character = 2 * sum(bool(_UNSPACED.search(each)) for each in right) > len(right)
    metrics = {"BLEU": sacrebleu.BLEU(force=True, tokenize="char" if by_character else None), "chrF": sacrebleu.CHRF()}
    return {name: metric.corpus_score(given, [right]).score for name, metric in metrics.items()}


def listed_scores(given: Sequence[str], pairs: Sequence[Pair], labels: Sequence[str] = ()) -> str:
    """Return the scores as the commands print them. With `labels`, a table of right against given ones follows."""
    found = scores(given, pairs, bool(labels))
    if not labels:
        return ", ".join(f"{name} {score:.1f}" for name, score in found.items())
    counts = Counter(zip((right for _, right in pairs), given, strict=True))
    rows = [[say("evaluate.corner"), *labels]]
    rows += [[right, *(str(counts[right, label]) for label in labels)] for right in labels]
    return f"{say('evaluate.accuracy', accuracy=found['accuracy'])}\n{aligned(rows)}"


def scored(learner: Learner, pairs: Sequence[Pair]) -> str:
    return listed_scores(answers(learner, pairs), pairs, learner.labels)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in rows)
