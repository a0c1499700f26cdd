"""Says what a picture shows from its pixels alone, and scores a painter by that."""

import random
from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image

from attention_lab.locales import say
from attention_lab.model import PAD, InputError, pad_batch
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.own.codebook import Pixels
from attention_lab.runners.own.painter import Painter

from .captions import caption
from .shapes import COLOURS, OUTLINES, PAPER, UNNAMED, Arrangement, ColouredShape, layouts, stencil

INK, SAME_COLOUR = 25, 20
"""Distances in RGB: from the paper, of a pixel that is painted; and from a colour, of a pixel that has it."""
LEAST_OVERLAP, LEAST_PURITY, MOST_STRETCH, MOST_SMALL = 0.95, 0.98, 1.15, 34
"""Intersection over union with an outline; the share of one colour; width over height; a small shape's pixels."""


def seen_in(pixels: Pixels) -> Arrangement | None:
    """Return what the picture shows, or None unless it is one or two clean shapes with blank paper between them."""
    ink = np.linalg.norm(pixels.astype(float) - PAPER, axis=-1) > INK
    down, across = _stretches(ink.any(axis=1)), _stretches(ink.any(axis=0))
    if len(down) * len(across) not in (1, 2):
        return None
    shapes = [_shape(pixels[rows, columns], ink[rows, columns]) for rows in down for columns in across]
    way = "column" if len(down) == 2 else "row" if len(across) == 2 else "alone"
    return Arrangement(way, tuple(shapes)) if all(shapes) else None  # type: ignore[arg-type]


def _stretches(inked: np.ndarray) -> list[slice]:
    edges = np.flatnonzero(np.diff(inked, prepend=False, append=False))
    return [slice(start, end) for start, end in edges.reshape(-1, 2)]


def _shape(pixels: Pixels, ink: np.ndarray) -> ColouredShape | None:
    box = np.ix_(ink.any(axis=1), ink.any(axis=0))
    pixels, (height, width) = pixels[box], ink[box].shape
    solid = np.linalg.norm(pixels[:, :, None].astype(float) - list(COLOURS.values()), axis=-1) < SAME_COLOUR
    counts = solid.sum(axis=(0, 1))
    if counts.max() < max(1, LEAST_PURITY * counts.sum()) or max(width / height, height / width) > MOST_STRETCH:
        return None
    colour = list(COLOURS)[counts.argmax()]
    towards = np.subtract(COLOURS[colour], PAPER)
    covered = (pixels.astype(float) - PAPER) @ towards > towards @ towards / 2

    def overlap(name: str) -> float:
        outline = np.asarray(stencil(name, 64).resize((width, height), Image.Resampling.BOX)) > 127
        return (outline & covered).sum() / (outline | covered).sum()

    name = max(OUTLINES, key=overlap)
    return ColouredShape(name, colour, max(width, height) <= MOST_SMALL) if overlap(name) >= LEAST_OVERLAP else None


def unseen_captions() -> list[tuple[str, Arrangement]]:
    """Return one caption for each held-out picture."""
    rng = random.Random(0)
    return [(caption(each, rng), each) for each in layouts()[1]]


CaptionTrial = tuple[list[int], Arrangement]
"""A caption's tokens, and the picture that is right for them."""


def with_colour_hidden(painter: Painter, trial: CaptionTrial) -> Iterator[CaptionTrial]:
    """Yield the trial with each colour's word hidden by <pad> in turn, unless both shapes have that colour."""
    ids, layout = trial
    for place, word in enumerate(map(painter.tokenizer.decode, ([each] for each in ids))):
        if word != UNNAMED and [each.colour for each in layout.shapes].count(word) == 1:
            shapes = tuple(each._replace(colour=UNNAMED) if each.colour == word else each for each in layout.shapes)
            yield [*ids[:place], PAD, *ids[place + 1 :]], Arrangement(layout.way, shapes)


def count_right(painter: Painter, trials: Sequence[CaptionTrial]) -> int:
    pictures = map(painter.codebook.decode, painter.paint(pad_batch([ids for ids, _ in trials]).to(painter.device)))
    return sum(seen_in(picture) == layout for picture, (_, layout) in zip(pictures, trials, strict=True))


def painter_scores(painter: BaseRunner, tests: Sequence[tuple[str, Arrangement]] = ()) -> Iterator[str]:
    if not isinstance(painter, Painter):
        raise InputError(say("painter.no_codebook"))
    plain = [(painter.tokenizer.encode(text), layout) for text, layout in tests or unseen_captions()]
    yield f"unseen captions: {count_right(painter, plain)} of {len(plain)} right"
    hidden = [each for trial in plain for each in with_colour_hidden(painter, trial)]
    yield f"a colour's word hidden: {count_right(painter, hidden)} of {len(hidden)} lose that colour and nothing else"
