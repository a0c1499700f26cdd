"""English for German words, so that a reader with no German can check an answer.

The list comes from the training pairs (training/bundled/word_list.py) and never from a model's attention, so it
can disagree with the model.
"""

import gzip
import re
from functools import cache
from pathlib import Path

WORD_LIST = Path(__file__).with_name("german-english.tsv.gz")
WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")


def has_glosses(language: str | None) -> bool:
    return language == "de"


@cache
def _english() -> dict[str, str]:
    return dict(line.split("\t") for line in gzip.decompress(WORD_LIST.read_bytes()).decode().splitlines())


def gloss(word: str) -> str | None:
    """Return a German word's English: "" if it has no letters, and None if the list lacks it or a hyphenated part."""
    parts = [_english().get(part) or _english().get(part.lower()) for part in WORD.findall(word)]
    if None in parts:
        return None
    return parts[0] if len(parts) == 1 else "-".join(str(part).partition(",")[0] for part in parts)
