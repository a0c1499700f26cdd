"""Which layer and which step give a model's best word alignment."""

from collections import defaultdict

from attention_lab.analysis.alignment import ROWS, Rows, word_alignment
from attention_lab.runners.base import BaseRunner

from .survey import survey


def alignment_accuracy(model: BaseRunner) -> dict[tuple[int, Rows], float]:
    """By (layer, rows): the share of the survey's word pairs that `word_alignment` finds.

    Empty unless the model translates English to German.
    """
    found: dict[tuple[int, Rows], list[bool]] = defaultdict(list)
    for run, pairs in survey(model):
        if not pairs:
            break
        for layer in range(model.sizes["cross"][0]):
            for rows in ROWS:
                aligned = word_alignment(run, layer, rows).pairs
                found[layer, rows] += [(target, source) in aligned for source, target in pairs]
    return {choice: sum(hits) / len(hits) for choice, hits in found.items()}
