"""A German-English word list from sentence pairs, by IBM Model 1 (Brown et al. 1993).

It runs in both directions, which must agree (Liang et al. 2006), and prefers words at like places in their sentences.
"""

import gzip
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from attention_lab.analysis.glosses import WORD
from attention_lab.model import write_atomically
from attention_lab.training.data.corpus import Pair

ROUNDS = 5
DOUBT = 3.0
"""Added to every word's count, so that a rare word cannot claim all the words around it (Moore 2004)."""
UNLINKED = 0.002
"""The weight of having no partner."""
ENOUGH = 3
"""The links that earn a meaning its place. The teacher invents words, so one in people's pairs counts double."""
SECOND_MEANING, WHOLE_PHRASE = 0.4, 0.6
Indices = NDArray[np.intp]


def _normalised(weights: np.ndarray, groups: Indices, slack: float) -> NDArray[np.float64]:
    return weights / (np.bincount(groups, weights) + slack)[groups]


def _numbered(sentences: Sequence[list[str]]) -> Indices:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(word.lower(), len(numbers)) for words in sentences for word in words])


def _links(english: Sequence[list[str]], german: Sequence[list[str]]) -> tuple[Indices, Indices, NDArray[np.bool_]]:
    """Return the corpus positions of linked English and German words, and whether each link is mutual."""
    widths, heights = (np.array([len(words) for words in side]) for side in (english, german))
    # A cell is one English word with one German word of the same pair.
    pair = np.repeat(np.arange(len(widths)), widths * heights)
    row, column = np.divmod(np.arange(len(pair)) - (np.cumsum(widths * heights) - widths * heights)[pair], widths[pair])
    nearness = np.exp(-2 * np.abs((row + 0.5) / heights[pair] - (column + 0.5) / widths[pair]))
    at_english, at_german = column + (np.cumsum(widths) - widths)[pair], row + (np.cumsum(heights) - heights)[pair]
    del pair, row, column
    kinds, kind = np.unique(_numbered(english)[at_english] << 32 | _numbered(german)[at_german], return_inverse=True)

    counts = np.bincount(kind, nearness)
    for _ in range(ROUNDS):
        from_german = _normalised(_normalised(counts, kinds & 0xFFFFFFFF, DOUBT)[kind] * nearness, at_english, UNLINKED)
        from_english = _normalised(_normalised(counts, kinds >> 32, DOUBT)[kind] * nearness, at_german, UNLINKED)
        counts = np.bincount(kind, np.sqrt(from_german * from_english))
    likely = from_german > 0.5
    return at_english[likely], at_german[likely], (from_english > 0.5)[likely]


def _meanings(pairs: Sequence[Pair]) -> Iterator[tuple[int, str, str, str]]:
    """Yield each linked German word as its pair's index, the word, its English word and its English phrase."""
    english, german = ([WORD.findall(text.replace("’", "'")) for text in side] for side in zip(*pairs, strict=True))
    # An English capital at the start of a sentence says nothing.
    inside = Counter(word for words in english for word in words[1:])
    spelled = [word if inside[word] > inside[word.lower()] else word.lower() for words in english for word in words]
    owners = [(index, word) for index, words in enumerate(german) for word in words]
    at_english, at_german, chosen = _links(english, german)
    linked = set((at_english << 32 | at_german).tolist())
    for here, there in zip(at_english[chosen].tolist(), at_german[chosen].tolist(), strict=True):
        phrase = [spelled[at] for at in (here - 1, here, here + 1) if at << 32 | there in linked]
        index, word = owners[there]
        yield index, word, spelled[here], " ".join(phrase)


def word_list(by_people: Sequence[Pair], by_teacher: Sequence[Pair]) -> dict[str, str]:
    words: defaultdict[str, Counter[str]] = defaultdict(Counter)
    phrases: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for index, german, word, phrase in _meanings([*by_people, *by_teacher]):
        weight = 2 if index < len(by_people) else 1
        words[german][word] += weight
        phrases[german][phrase] += weight

    def english(german: str) -> str:
        phrase, count = phrases[german].most_common(1)[0]
        if " " in phrase and count >= max(ENOUGH, WHOLE_PHRASE * phrases[german].total()):
            return phrase
        (first, most), *others = words[german].most_common(2)
        unlike = [word for word, n in others if n >= max(ENOUGH, SECOND_MEANING * most) and word[:4] != first[:4]]
        return ", ".join([first, *unlike])

    return {german: english(german) for german in sorted(words) if max(words[german].values()) >= ENOUGH}


def write_word_list(path: Path, listed: dict[str, str]) -> None:
    lines = "".join(f"{german}\t{english}\n" for german, english in listed.items())
    write_atomically(path, gzip.compress(lines.encode(), mtime=0))
