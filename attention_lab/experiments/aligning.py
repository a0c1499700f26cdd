"""Which layer and which step give a model's best word alignment."""

from collections import defaultdict

import numpy as np

from attention_lab.analysis.alignment import ROWS, Rows, word_alignment
from attention_lab.analysis.words import merge, words_of
from attention_lab.runners.base import BaseRunner

from .survey import survey_runs


def alignment_accuracy(model: BaseRunner) -> dict[tuple[int, Rows], float]:
    """By (layer, rows): the share of the survey's word pairs that `word_alignment` finds.

    Empty unless the model translates English to German.
    """
    found: dict[tuple[int, Rows], list[bool]] = defaultdict(list)
    for run, pairs in survey_runs(model):
        if not pairs:
            break
        for layer in range(model.sizes["cross"][0]):
            for rows in ROWS:
                aligned = word_alignment(run, layer, rows).pairs
                found[layer, rows] += [(target, source) in aligned for source, target in pairs]
    return {choice: sum(hits) / len(hits) for choice, hits in found.items()}


def best_aligned_head(model: BaseRunner) -> tuple[int, int] | None:
    """Return the cross head that gives a word's source the most weight while it is written, over the survey's pairs.

    None unless the model translates English to German.
    """
    weights = []
    for run, pairs in survey_runs(model):
        if not pairs or not run.target:
            break
        written, read = words_of(run.target[1:]), words_of(run.source)
        merged = merge(run.attention["cross"].weights, written, read)
        rows, columns = ([word.label for word in words] for words in (written, read))
        weights += [merged[..., rows.index(target), columns.index(source)] for source, target in pairs]
    if not weights:
        return None
    layer, head = np.unravel_index(np.mean(weights, axis=0).argmax(), weights[0].shape)
    return int(layer), int(head)
