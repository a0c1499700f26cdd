"""The forms of caption that the painter learns from, and a check that a caption has one of them."""

import re
from collections.abc import Collection, Sequence

RELATIONS = {
    "column": (["above", "above", "over", "on", "on top of"], ["below", "below", "under", "beneath"]),
    "row": (
        ["left of", "to the left of", "on the left of", "next to", "beside", "and"],
        ["right of", "to the right of", "on the right of"],
    ),
}
"""For each way to place two shapes: the phrases that name the first shape first, and those that name it second."""
PHRASES = [phrase for ways in RELATIONS.values() for phrases in ways for phrase in phrases]
SMALL, LARGE = ["small", "small", "little", "tiny"], ["", "", "", "", "big", "large"]
ARTICLES = ["a", "a", "a", "a", "the", ""]


def is_learned_form(words: Sequence[str], shapes: Collection[str]) -> bool:
    """Whether the words name one shape, or two with a relation between them, as every training caption does.

    `words` are those of the caption that the painter knows. Any that has no other role is a colour.
    """
    articles, sizes = filter(None, ["an", *ARTICLES]), filter(None, [*SMALL, *LARGE])
    article, size, name, relation = ("|".join(map(re.escape, each)) for each in (articles, sizes, shapes, PHRASES))
    colour = rf"(?!(?:{article}|{size}|{name}|{relation.replace(re.escape(' '), '|')}) )\S+"
    shape = f"(?:(?:{article}) )?(?:(?:{size}) )?(?:{colour} )?(?:{name})"
    return bool(re.fullmatch(f"{shape}(?: (?:{relation}) {shape})?", " ".join(words)))
