"""A model's score on a file under an edit, and as it loses its heads (Michel et al. 2019)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from attention_lab.experiments.importance import head_importance
from attention_lab.experiments.pruning import pruning_orders
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.progress import Progress
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.editing import Editor
from attention_lab.runs.intervention import Head, Intervention

from .data.corpus import Pair
from .evaluation import confusion, translation_scores
from .learners.learner import Learner

MOST_RANKED = 200
"""Importance is measured on a sample of this many texts."""
STAGES = 10


@dataclass(frozen=True)
class PrunedScores:
    """BLEU, or accuracy in per cent, for each number of heads off."""

    heads_off: list[int]
    ranked: list[float]
    shuffled: list[float]


def file_editor(runner: BaseRunner, intervention: Intervention) -> Editor:
    """Return the editor for batches of any of the file's texts, or refuse an edit that fits only one."""
    if intervention != intervention.without_places or intervention.replaces_heads:
        raise InputError(say("evaluate.one_text"))
    if not intervention.padding_mask:
        raise InputError(say("evaluate.no_padding"))
    runner.check(runner.prepare("a"), intervention)
    return Editor(intervention.while_writing)


def head_orders(
    learner: Learner,
    runner: BaseRunner,
    pairs: Sequence[Pair],
    intervention: Intervention,
    seed: int,
    progress: Progress,
) -> list[list[Head]]:
    """Order the heads that are on, by importance and at random. A translator is ranked on the right translations."""
    within = [pair for pair in pairs if len(learner.encode(pair[0])) <= learner.max_length]
    if not within:
        raise InputError(say("evaluate.none_fit"))
    texts, answers = zip(*Random(0).sample(within, min(len(within), MOST_RANKED)), strict=True)
    edits, target = intervention.while_writing, None if learner.labels else answers
    orders = pruning_orders(head_importance(runner, texts, edits, target=target, progress=progress), seed)
    off = set(intervention.heads_off)
    return [[head for head in order if not off & {head, replace(head, head=None)}] for order in orders]


def pruned_scores(
    learner: Learner,
    runner: BaseRunner,
    pairs: Sequence[Pair],
    intervention: Intervention,
    orders: Sequence[list[Head]],
    progress: Progress,
) -> PrunedScores:
    counts = sorted(set(np.linspace(0, len(orders[0]), STAGES + 1).round().astype(int).tolist()))
    edits = [
        [replace(intervention, heads_off=[*intervention.heads_off, *order[:n]]) for n in counts] for order in orders
    ]
    # The orders begin and end alike.
    distinct, scores = dict.fromkeys(edit for row in edits for edit in row), {}
    for edit in distinct:
        with learner.edited(file_editor(runner, edit)):
            scores[edit] = (
                confusion(learner, pairs).accuracy if learner.labels else translation_scores(learner, pairs)["BLEU"]
            )
        progress(len(scores), len(distinct))
    return PrunedScores(counts, *([scores[edit] for edit in row] for row in edits))
