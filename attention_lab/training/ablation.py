"""A model's score on a file under an edit, and as it loses its heads (Michel et al. 2019)."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np

from attention_lab.experiments.importance import head_importance
from attention_lab.experiments.pruning import pruning_orders
from attention_lab.locales import say
from attention_lab.model import InputError, listening
from attention_lab.progress import counting, progress_bar
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.editing import Editor
from attention_lab.runs.intervention import Intervention

from .data.corpus import Pair
from .evaluation import answers, scores
from .learners.learner import Learner

MOST_RANKED = 200
"""Importance is measured on a sample of this many texts."""
STAGES = 10


def file_editor(runner: BaseRunner, edit: Intervention) -> Editor:
    """Return the editor for batches of any of the file's texts, or refuse an edit that fits only one."""
    if edit != edit.without_places or edit.replaces_heads:
        raise InputError(say("evaluate.one_text"))
    if not edit.padding_mask:
        raise InputError(say("evaluate.no_padding"))
    runner.check(runner.prepare("a"), edit)
    return Editor(edit.while_writing)


def pruned_scores(learner: Learner, pairs: Sequence[Pair], edit: Intervention, seed: int) -> dict[int, list[float]]:
    """Return BLEU or accuracy by the number of heads off: with the least important ones off, and with random ones.

    A translator's heads are ranked on the right translations.
    """
    edit = edit.while_writing
    if not (within := [pair for pair in pairs if len(learner.encode(pair[0])) <= learner.max_length]):
        raise InputError(say("evaluate.none_fit"))
    texts, right = zip(*Random(0).sample(within, min(len(within), MOST_RANKED)), strict=True)
    with counting(desc=say("evaluate.importance"), total=1, bar_format=say("stage.bar")) as progress:
        target = None if learner.labels else right
        importance = head_importance(learner.tapped(), texts, edit, target=target, progress=progress)
    off = set(edit.heads_off)
    orders = [
        [head for head in order if not off & {head, replace(head, head=None)}]
        for order in pruning_orders(importance, seed)
    ]
    counts = np.linspace(0, len(orders[0]), STAGES + 1).round().astype(int).tolist()
    edits = {n: [replace(edit, heads_off=[*edit.heads_off, *order[:n]]) for order in orders] for n in counts}
    # The two orders begin and end alike, and those edits are scored once.
    found = dict.fromkeys((each for both in edits.values() for each in both), 0.0)
    for each in progress_bar(iterable=found, desc=say("evaluate.scoring"), bar_format=say("stage.bar")):
        with listening(Editor(each)):
            found[each], *_ = scores(answers(learner, pairs), pairs, bool(learner.labels)).values()
    return {count: [found[each] for each in both] for count, both in edits.items()}
