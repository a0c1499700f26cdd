"""What an edit did: to the words, and to the heads that come after it."""

import re
from difflib import SequenceMatcher

import numpy as np

from attention_lab.runs.intervention import Head, Kind
from attention_lab.runs.run import Run

from .words import PUNCTUATION, UNSPACED

NOTICEABLE = 1e-4
_PART = re.compile(rf"\s*(?:[{UNSPACED}]|[^\s{PUNCTUATION}{UNSPACED}]+|[{PUNCTUATION}]+)")


def marked_words(before: str, after: str) -> tuple[list[tuple[str, bool]], list[tuple[str, bool]]]:
    """Return each text cut into words and punctuation, with True beside those that the other lacks at that place.

    A part keeps the space before it, so the parts join up to the text again.
    """
    old, new = _PART.findall(before), _PART.findall(after)
    kept = SequenceMatcher(None, [*map(str.strip, old)], [*map(str.strip, new)], autojunk=False).get_matching_blocks()
    kept_old = {block.a + offset for block in kept for offset in range(block.size)}
    kept_new = {block.b + offset for block in kept for offset in range(block.size)}
    return (
        [(word, index not in kept_old) for index, word in enumerate(old)],
        [(word, index not in kept_new) for index, word in enumerate(new)],
    )


def most_changed_head(run: Run) -> tuple[Head, float] | None:
    """Return the head after the first edit whose weights moved most, and the mean share of a row that moved.

    Return None if there is no edit, or if no later head that is on has moved.
    """
    if run.before is None:
        return None
    best: tuple[Head, float] | None = None
    edit_passed = "encoder" in run.intervention.positions_off
    rescaled = not run.intervention.scaling or run.intervention.temperature != 1
    # A part of a layer comes after that layer's attention, and a decoder's feed-forward network after cross attention.
    edited = {(patch.kind, patch.layer) for patch in run.intervention.patches} | {
        ("cross" if part.kind == "decoder" and part.name.startswith("feed") else part.kind, part.layer or 0)
        for part in run.intervention.parts_off
    }
    for kind, layer in _in_order(run):
        after, before = run.attention[kind], run.before.attention[kind]
        edit_passed |= kind == "decoder" and "decoder" in run.intervention.positions_off
        if edit_passed:
            moved = (
                np.abs(after.weights[layer] - before.weights[layer]).sum(axis=-1).mean(axis=-1) / 2 * after.on[layer]
            )
            # A head that was singled out for a cut is the edit itself, not its consequence.
            cut = [
                c.head for c in run.intervention.blocked if (c.kind, c.layer) == (kind, layer) and c.head is not None
            ]
            moved[cut] = 0
            if moved.max() > (best[1] if best else NOTICEABLE):
                best = Head(kind, layer, int(moved.argmax())), float(moved.max())
        edit_passed |= (kind, layer) in edited
        edit_passed |= rescaled or not after.on[layer].all() or bool((after.mask[layer] != before.mask[layer]).any())
    return best


def _in_order(run: Run) -> list[tuple[Kind, int]]:
    """Return every attention, in the order that the forward pass computes them."""
    layers = {kind: range(len(attention.on)) for kind, attention in run.attention.items()}
    order: list[tuple[Kind, int]] = [("encoder", layer) for layer in layers.get("encoder", ())]
    for layer in layers.get("decoder", ()):
        order += [("decoder", layer), ("cross", layer)]
    return [(kind, layer) for kind, layer in order if kind in layers]
