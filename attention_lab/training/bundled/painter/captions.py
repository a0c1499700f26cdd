"""The ways to say in English what a picture shows."""

import random

from attention_lab.runners.own.caption_grammar import ARTICLES, LARGE, PHRASES, RELATIONS, SMALL

from .shapes import COLOURS, OUTLINES, UNNAMED, Arrangement, ColouredShape

WORDS = list(dict.fromkeys(" ".join([*COLOURS, "gray", *OUTLINES, *SMALL, *LARGE, *PHRASES, "an", *ARTICLES]).split()))


def caption(layout: Arrangement, rng: random.Random) -> str:
    named = [_named(shape, rng) for shape in layout.shapes]
    if layout.way == "alone":
        return named[0]
    first = rng.randrange(2)
    return f"{named[first]} {rng.choice(RELATIONS[layout.way][first])} {named[1 - first]}"


def _named(shape: ColouredShape, rng: random.Random) -> str:
    colour = rng.choice(["", "", "", "", "grey", "gray"]) if shape.colour == UNNAMED else shape.colour
    words = f"{rng.choice(SMALL if shape.small else LARGE)} {colour} {shape.name}".split()
    article = rng.choice(ARTICLES)
    return " ".join(["an" if article == "a" and words[0] == "orange" else article, *words]).strip()
