"""Every picture that the painter could be asked for, drawn by code: one shape, or two in a column or a row."""

import math
import random
from functools import cache
from itertools import product
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from attention_lab.runners.own.codebook import Pixels

GRID, PATCH = 6, 16
PAPER = (252, 251, 247)
COLOURS = {
    "red": (220, 45, 45),
    "orange": (245, 135, 25),
    "yellow": (245, 210, 30),
    "green": (45, 160, 75),
    "blue": (40, 105, 225),
    "purple": (145, 65, 190),
    "grey": (150, 150, 150),
}
UNNAMED = "grey"
"""The colour of a shape whose caption names none."""
HELD_OUT_SHARE = 0.1
FINER = 8
"""A shape is drawn this many times too large and then shrunk, which smooths its edge."""

Corner = tuple[float, float]


def _around(count: int) -> list[float]:
    return [2 * math.pi * step / count for step in range(count)]


OUTLINES: dict[str, list[Corner]] = {
    "circle": [(math.sin(t), math.cos(t)) for t in _around(90)],
    "square": [(0, 0), (1, 0), (1, 1), (0, 1)],
    "triangle": [(0, 0), (1, 1), (-1, 1)],
    "star": [(r * math.sin(t), -r * math.cos(t)) for t, r in zip(_around(10), [1, 0.45] * 5, strict=True)],
    "heart": [
        (math.sin(t) ** 3, 5 * math.cos(2 * t) + 2 * math.cos(3 * t) + math.cos(4 * t) - 13 * math.cos(t))
        for t in _around(90)
    ],
}


class ColouredShape(NamedTuple):
    name: str
    colour: str
    small: bool = False


class Arrangement(NamedTuple):
    way: Literal["alone", "column", "row"]
    shapes: tuple[ColouredShape, ...]
    """From the top, or from the left."""


@cache
def stencil(name: str, side: int) -> Image.Image:
    """Draw the shape in white on black, stretched to fill a square."""
    outline = np.array(OUTLINES[name], dtype=float)
    outline = (outline - outline.min(axis=0)) / np.ptp(outline, axis=0) * (side * FINER - 1)
    fine = Image.new("L", (side * FINER, side * FINER))
    ImageDraw.Draw(fine).polygon(outline.ravel().tolist(), fill=255)
    return fine.reduce(FINER)


def draw(layout: Arrangement) -> Pixels:
    picture, middle = Image.new("RGB", (GRID * PATCH, GRID * PATCH), PAPER), GRID * PATCH // 2
    for shape, sign in zip(layout.shapes, (-1, 1), strict=False):
        side = 26 if shape.small else 58 if layout.way == "alone" else 42
        away = sign * (PATCH if shape.small else 3 * PATCH // 2)
        x, y = middle + away * (layout.way == "row"), middle + away * (layout.way == "column")
        picture.paste(COLOURS[shape.colour], (x - side // 2, y - side // 2), stencil(shape.name, side))
    return np.asarray(picture)


@cache
def layouts() -> tuple[list[Arrangement], list[Arrangement]]:
    """Return the layouts to train on, and those held out, of which training sees no picture and no caption."""
    shapes = [ColouredShape(*each) for each in product(OUTLINES, COLOURS, (False, True))]
    pairs = [Arrangement(way, two) for way in ("column", "row") for two in product(shapes, repeat=2)]
    random.Random(0).shuffle(pairs)
    held = round(HELD_OUT_SHARE * len(pairs))
    return [Arrangement("alone", (shape,)) for shape in shapes] + pairs[held:], pairs[:held]
