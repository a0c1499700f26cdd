"""What `translator-2` reads in each pass over its data."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, cycle, islice, repeat

from attention_lab.training.data.corpus import Pair

from .augment import typed_pairs
from .copying import real_names, with_long_number, with_other_digits, with_other_names, with_real_names
from .course import course_pairs
from .varied_english import lower_words, word_counts

PassShares = Sequence[tuple[float, float]]
FIRST_ROUND: PassShares = ((0.5, 1 / 6), (0.5, 1 / 4), (0.3, 1 / 4), (0.25, 1 / 2))
"""For each pass: how far down the teacher's pairs it reaches, and its share of the everyday ones. The teacher has
the words and people have the grammar, so people's pairs weigh more as the rate falls."""
SECOND_ROUND: PassShares = (*6 * [(0.9, 1 / 5)], (0.4, 1 / 4))
RENAMED, LENGTHENED = 0.3, 0.1
LEARNED_AFTER = 60
"""Roughly how often a word must be met. Commoner ones gain little from one more sentence."""
COMMON = 200


def richest_first(pairs: Sequence[Pair], known: Iterable[str], news: Iterable[str]) -> list[Pair]:
    """Sort the pairs by the words that each teaches for its length, and by how much it sounds like `news`.

    Only common words judge the sound, so that the subjects of those few sentences have no say.
    """
    here, before, in_news = word_counts(source for source, _ in pairs), word_counts(known), word_counts(news)
    teaches = {word: n**0.8 / (1 + (n + 3 * before[word]) / LEARNED_AFTER) ** 2 for word, n in here.items()}
    scale = in_news.total() / here.total()
    sounds = {word: math.log((in_news[word] + 2) / (n * scale + 2)) for word, n in here.items() if n >= COMMON}

    def worth(pair: Pair) -> float:
        words = lower_words(pair[0])
        sound = sum(sounds.get(word, 0) for word in words) / (len(words) + 3)
        whole = pair[0][0].isupper() or pair[0][0] == '"'
        return sum(teaches[word] for word in set(words)) / (len(pair[1]) + 30) * math.exp(4 * sound + 0.5 * whole)

    return sorted(pairs, key=worth, reverse=True)


def passes(
    everyday: Sequence[Pair],
    captions: Sequence[Pair],
    taught: Sequence[Pair],
    news: Sequence[Pair],
    rng: random.Random,
    plan: PassShares,
) -> Iterator[list[Pair]]:
    """Yield each pass's pairs. It takes every third of the teacher's (`taught`, richest first) within its reach."""
    waiting, names = cycle(rng.sample(everyday, len(everyday))), real_names(taught)

    def varied(pair: Pair) -> Pair:
        pair = with_other_digits(pair, rng)
        pair = with_real_names(pair, names, rng) if rng.random() < RENAMED else pair
        return with_long_number(pair, rng) if rng.random() < LENGTHENED else pair

    for number, (reach, share) in enumerate(chain(plan, repeat(plan[-1]))):
        by_teacher = [varied(pair) for pair in taught[number % 3 : round(reach * len(taught)) : 3]]
        by_teacher += [with_other_digits(with_other_names(pair, rng, names), rng) for pair in news]
        by_people = [
            with_other_names(pair, rng) if rng.random() < RENAMED else pair
            for pair in islice(waiting, round(share * len(everyday)))
        ]
        by_people += rng.sample(captions, len(captions) // 16) + course_pairs(len(everyday) // 70, rng)
        yield typed_pairs(by_people, rng, joined=0.06) + typed_pairs(by_teacher, rng, joined=0.01)
