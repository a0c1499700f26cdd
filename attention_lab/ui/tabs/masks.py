"""The Masks tab."""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
from typing_extensions import TypedDict

from attention_lab.analysis.change import marked_words
from attention_lab.bounds import one_of
from attention_lab.model import PAD
from attention_lab.payloads.maps import HeadMap, Maps
from attention_lab.payloads.outcome import MarkedWords, Outcome
from attention_lab.payloads.packing import PackedFlags, pack_flags
from attention_lab.payloads.view import View
from attention_lab.runners.reading import read_sentence
from attention_lab.runs.intervention import Mask, Stack
from attention_lab.runs.run import Run
from attention_lab.ui.scene import Index, Scene
from attention_lab.ui.serving.examples import own_examples, stored_examples
from attention_lab.ui.serving.host import Host

Choice = Literal["none", "causal", "window", "padding", "leak"]

CHOICES: dict[str, tuple[Choice, ...]] = {
    "encoder": ("none", "causal", "window", "padding", "leak"),
    "decoder": ("causal", "window", "none"),
}
"""The first of each is the mask that the stack was trained with."""

PADDED = ("padding", "leak")


class MaskScene(Scene):
    kind: Stack = "encoder"
    choice: Choice = "none"
    window: Index = 1
    neighbour: str = ""
    """The other sentence in the padded batch."""


class EveryMaskScene(MaskScene):
    lane: ClassVar[str] = "long"


class MaskCard(TypedDict):
    mask: PackedFlags
    output: MarkedWords
    p: float | None
    forced: bool


class PaddedBatch(TypedDict):
    rows: list[list[str]]
    leak: float
    repeated: bool


class OneMask(TypedDict):
    scores: HeadMap
    weights: HeadMap
    batch: PaddedBatch | None
    outcome: Outcome


def _batch(host: Host, scene: MaskScene) -> tuple[list[list[str]], bool]:
    """Return both rows' labels, and whether the example in the second was repeated to give the first some padding."""
    model = host.textbook_model(scene.model)
    limit = model.config.max_length
    first = read_sentence(scene.text, model.tokenizer, limit).labels
    second = read_sentence(scene.neighbour, model.tokenizer, limit, "neighbour").labels
    repeated = len(second) <= len(first) < limit and any(
        scene.neighbour == examples["neighbour"]
        for examples in (stored_examples(), own_examples(model, host.models.folders.get(scene.model)))
    )
    if repeated:
        start, *words, end = second
        second = [start, *(words * ((len(first) - 2) // len(words) + 1))[: limit - 2], end]
    return [first, second], repeated


def _run(host: Host, scene: MaskScene, details: bool = False) -> Run:
    one_of("choice", scene.choice, CHOICES[scene.kind])
    host.textbook_model(scene.model)
    edits, pad_to = scene.intervention, None
    if scene.choice == "padding" or scene.choice == "leak":
        edits, pad_to = replace(edits, padding_mask=scene.choice == "padding"), max(map(len, _batch(host, scene)[0]))
    elif scene.choice != CHOICES[scene.kind][0]:
        edits = replace(edits, masks=[Mask(scene.kind, scene.choice, scene.window)])
    return host.run(scene.but(intervention=edits), details, pad_to)


def every_mask(host: Host, scene: EveryMaskScene) -> dict[str, MaskCard]:
    """Return each mask of the stack, with the output under it."""
    cards: dict[str, MaskCard] = {}
    for choice in CHOICES[scene.kind]:
        edits = scene.intervention
        # Padding changes the picture's size, so the page clears cells and keys on the way to or from it.
        if (choice in PADDED) != (scene.choice in PADDED):
            edits = edits.without_places
        run = _run(host, scene.but(choice=choice, intervention=edits))
        cards[choice] = {
            "mask": pack_flags(run.pick(scene.kind).mask[0, 0]),
            "output": marked_words((run.before or run).output, run.output)[1],
            "p": run.probabilities.get(run.output),
            "forced": run.intervention.sees_future,
        }
    return cards


def one_mask(host: Host, scene: MaskScene) -> OneMask:
    """Return the selected head's scores, mask and weights under the chosen mask."""
    run = _run(host, scene, details=True)
    scores, weights = (
        Maps(run, scene.kind, view).packed_head(scene.layer, scene.head) for view in (View(measure="scores"), View())
    )
    batch: PaddedBatch | None = None
    if scene.choice in PADDED:
        padding = np.array(run.source.ids) == PAD
        on_padding = run.attention["encoder"].weights[:, :, ~padding][..., padding].sum(axis=-1)
        rows, repeated = _batch(host, scene)
        batch = {"rows": rows, "leak": float(on_padding.mean()), "repeated": repeated}
    return {"scores": scores, "weights": weights, "batch": batch, "outcome": host.outcome(scene, run)}
