"""English beyond everyday talk and picture captions: dictionary examples, speeches, reviews and debates."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from attention_lab.training.data.corpus import Pair

_SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.!?])\s+(?=[A-Z])")
_PLAIN = re.compile(r"[A-Z][A-Za-z0-9,'$%\- ]+[.!?]")
_VERBAL = re.compile(r"^(he|she|they|we|you|it|I|this|these|there)\b|\b(is|are|was|were|has|have|had|will|can|must)\b")


def lower_words(text: str) -> list[str]:
    return re.findall(r"[a-z]+", text.lower())


def word_counts(texts: Iterable[str]) -> Counter[str]:
    return Counter(word for text in texts for word in lower_words(text))


def split_sentences(texts: Iterable[str]) -> list[str]:
    return [sentence for text in texts for sentence in _SENTENCE_END.split(text)]


def dictionary_examples(wordnet: Path) -> Iterator[str]:
    """Return WordNet's examples that are whole sentences, written as such."""
    for part in ("noun", "verb", "adj", "adv"):
        for example in re.findall(r'"([^"\n]+)"', (wordnet / f"data.{part}").read_text("latin-1")):
            if example[0].isupper() or _VERBAL.search(example) or (part == "verb" and example.startswith("the ")):
                yield example[0].upper() + example[1:] + ("" if example[-1] in ".!?" else ".")


def speeches(state_union: Path) -> list[str]:
    """Return sentences of the speeches from 1961 on. Earlier ones are long-winded and dated."""
    files = sorted(path for path in state_union.glob("*.txt") if path.name >= "1961")
    return split_sentences(line.strip() for path in files for line in path.read_text("latin-1").splitlines())


def debates(comtrans: Path, longest: int = 20) -> list[Pair]:
    """Return short pairs from the European Parliament. The file has German, English and word links, a line each."""
    lines = (comtrans / "alignment-de-en.txt").read_text("latin-1").splitlines()
    rejoined = [re.sub(r" ([,.!?])", r"\1", re.sub(r" ?' s\b", "'s", line.strip())) for line in lines]
    # The debates are older than the spelling reform. The commonest words are brought up to date; the rest go.
    rejoined = [re.sub(r"\b([Dd]a|[Mm][uü]|lä)ß", r"\1ss", line) for line in rejoined]
    return sorted(
        {
            (english, german)
            for german, english in zip(rejoined[::3], rejoined[1::3], strict=True)
            if _is_plain(english, longest)
            and re.fullmatch(r"[A-ZÄÖÜ][\w,\- ]+[.!?]", german)
            and not re.search(r"(?<!gr[oöü]|.[eäa][iu]|.ie|.[Mm][aä])ß", german)
            and 0.85 < len(german) / len(english) < 1.45
        }
    )


def _is_plain(sentence: str, longest: int) -> bool:
    """Whether the sentence is short enough, and has no brackets, dashes or lists of names."""
    fits = 4 <= len(sentence.split()) <= longest and sum(map(str.isupper, sentence)) <= 3
    return fits and bool(_PLAIN.fullmatch(sentence)) and "--" not in sentence


def richest(kinds: Iterable[Iterable[str]], known: Iterable[str], count: int, longest: int = 16) -> list[str]:
    """Choose the sentences that teach most for their length, best first.

    A word is worth more the commoner it is in every kind of text, and less each time that it has been seen.
    """
    texts = [sorted(set(kind)) for kind in kinds]
    counts = [word_counts(text) for text in texts]
    totals = [each.total() for each in counts]
    commonness = {
        word: sum(math.log1p(5e4 * each[word] / total) for each, total in zip(counts, totals, strict=True))
        for word in set().union(*counts)
    }
    seen = word_counts(known)

    def worth(sentence: str) -> float:
        words = lower_words(sentence)
        return sum(commonness[word] / (3 + seen[word]) for word in sorted(set(words))) / (len(words) + 3)

    # A sentence's worth only falls, so a stale figure is a bound, and only the top needs checking.
    waiting = sorted(
        {(-worth(sentence), sentence) for text in texts for sentence in text if _is_plain(sentence, longest)}
    )
    chosen: list[str] = []
    while waiting and len(chosen) < count:
        _, sentence = heapq.heappop(waiting)
        if waiting and (now := -worth(sentence)) > waiting[0][0]:
            heapq.heappush(waiting, (now, sentence))
        else:
            chosen.append(sentence)
            seen.update(lower_words(sentence))
    return chosen
