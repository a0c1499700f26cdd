"""What a model is known to be bad at, from the optional limits.json in its folder."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase

from attention_lab.locales import say
from attention_lab.model import CheckpointError, Tokenizer
from attention_lab.versions import read_versioned

FILE, FORMAT_VERSION = "limits.json", 1
_WORD = re.compile(r"[^\W\d_]{2,}")
_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)


@dataclass(frozen=True, kw_only=True)
class Limits:
    """A model's weaknesses, as measured by whoever made it. Without them, no notice is given."""

    reads_capitals: bool = True
    lower_capitals: bool = False
    """Whether it is given words in capitals as lower case, which it can read."""
    unsure_below: float = 0.0
    """A translation gets a notice if the geometric mean of its tokens' probabilities is lower."""
    subjects: Sequence[str] = ()
    most_subjects: int = 1
    """A painter gets a notice unless its caption has from one to this many of the words in `subjects`."""


UNKNOWN = Limits()


def read_limits(folder: Path) -> Limits:
    if not (path := folder / FILE).exists():
        return UNKNOWN
    fields = read_versioned(path, FORMAT_VERSION)
    del fields["format_version"]
    try:
        limits = Limits(**fields)
        fits = {type(limits.reads_capitals), type(limits.lower_capitals)} == {bool} and 0 <= limits.unsure_below <= 1
        if type(limits.most_subjects) is not int or isinstance(limits.subjects, str):
            raise TypeError(say("painter.limits"))
        limits = replace(limits, subjects=tuple(map(str, limits.subjects)))
    except (ValueError, TypeError) as error:
        raise CheckpointError(say("error.unreadable", path=path, reason=error)) from error
    if not fits:
        raise CheckpointError(say("error.limits", path=path))
    return limits


def without_capitals(text: str, tokenizer: Tokenizer) -> str:
    """Lower the whole text if most words are in capitals, or else only its common words. NASA and the offsets stay."""

    def common(word: str) -> bool:
        return sum(not token.special for token in tokenizer.read(word)) == 1

    def calmed(found: re.Match[str]) -> str:
        word = found[0]
        stressed = word.isupper() and len(word) > 2 and common(word.lower()) and not common(word)
        return word.translate(_LOWER) if stressed else word

    words = _WORD.findall(text)
    return text.translate(_LOWER) if 2 * sum(map(str.isupper, words)) > len(words) else _WORD.sub(calmed, text)
