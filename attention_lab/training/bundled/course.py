"""Words that no corpus at hand has often enough: sentences like the news, and a computing course's terms in frames.

The three tables are model-written. A frame's slots are filled in order, with the same terms on both sides. In a term,
"~" stands for an adjective's ending, and "Graph,Graphen" gives the form outside the nominative.
"""

import random
import re
from pathlib import Path
from typing import NamedTuple

from attention_lab.training.data.corpus import Pair

_SLOT = re.compile(r"\{(\w+)\}")
_GENDERS = ("der", "die", "das")
_DECLENSION = {
    "der": (("der", "e"), ("die", "e"), ("das", "e")),
    "den": (("den", "en"), ("die", "e"), ("das", "e")),
    "dem": (("dem", "en"), ("der", "en"), ("dem", "en")),
    "ein": (("ein", "er"), ("eine", "e"), ("ein", "es")),
    "einen": (("einen", "en"), ("eine", "e"), ("ein", "es")),
    "einem": (("einem", "en"), ("einer", "en"), ("einem", "en")),
    "mass": (("", "er"), ("", "e"), ("", "es")),
    "massen": (("", "en"), ("", "e"), ("", "es")),
}
"""For each German slot: the article and the adjective's ending, by gender."""


class Term(NamedTuple):
    singular: str
    plural: str
    """Empty for a mass noun, such as "attention"."""
    gender: str
    german: str
    german_plural: str

    def in_english(self, slot: str) -> str:
        articles = {"the": "the ", "a": "an " if self.singular[0] in "aeiou" else "a ", "mass": ""}
        return articles[slot] + self.singular if slot in articles else self.plural

    def in_german(self, slot: str) -> str:
        if slot == "plural":
            return self.german_plural.replace("~", "e")
        if slot == "pluralen":
            return self.german_plural.replace("~", "en") + ("" if self.german_plural[-1] in "ns" else "n")
        article, ending = _DECLENSION[slot][_GENDERS.index(self.gender)]
        noun = self.german.split(",")[0 if slot in ("der", "ein", "mass") else -1]
        return f"{article} {noun.replace('~', ending)}".strip()


def _table(name: str) -> list[list[str]]:
    return [line.split("\t") for line in Path(__file__).with_name(name).read_text("utf-8").splitlines()]


def _number(rng: random.Random) -> Pair:
    """Return a random number as English and German write it, with the comma and the point swapped."""
    whole = rng.randrange(1, 10 ** rng.randint(1, 7))
    english = rng.choice([f"{whole:,}", f"{whole:,}", str(whole), f"{whole % 1000}.{rng.randrange(100)}"])
    return english, english.translate(str.maketrans(",.", ".,"))


def news_pairs() -> list[Pair]:
    return [(english, german) for english, german in _table("news.tsv")]


def course_pairs(count: int, rng: random.Random) -> list[Pair]:
    terms = [Term(*row) for row in _table("course-terms.tsv")]
    counted, masses = [term for term in terms if term.plural], [term for term in terms if not term.plural]

    def words(english: str, german: str) -> Pair:
        if english == "number":
            return _number(rng)
        term = rng.choice({"mass": masses, "the": terms}.get(english, counted))
        return term.in_english(english), term.in_german(german)

    def fill(frame: str, fillers: list[str]) -> str:
        sentence = _SLOT.sub("{}", frame).format(*fillers)
        return sentence[0].upper() + sentence[1:]

    pairs = []
    for english, german in rng.choices(_table("course-frames.tsv"), k=count):
        chosen = [words(*slots) for slots in zip(_SLOT.findall(english), _SLOT.findall(german), strict=True)]
        pairs.append((fill(english, [each[0] for each in chosen]), fill(german, [each[1] for each in chosen])))
    return pairs
