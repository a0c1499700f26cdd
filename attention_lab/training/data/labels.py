"""Which spellings of a label mean the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?(e[-+]?\d+)?")
_MISSING = re.compile(r"nan|n/?a|null|-?inf|#n/a|#\S+[!?]")


def label_key(label: str) -> str:
    """Return what two spellings of a label share: "Positive" and "positive.", or "1" and pandas' "1.0"."""
    folded = unicodedata.normalize("NFKC", label).casefold()
    folded = folded.removesuffix(".") or folded
    return repr(float(folded)) if _NUMBER.fullmatch(folded) else folded


def same_labels(these: Iterable[str], those: Iterable[str]) -> bool:
    return set(map(label_key, these)) == set(map(label_key, those))


def means_missing(label: str) -> bool:
    """Whether the label is what pandas or a spreadsheet writes where it has no value."""
    return bool(_MISSING.fullmatch(label.casefold()))


def distinct_labels(answers: Iterable[str]) -> tuple[str, ...]:
    """Return each label once, in its commonest spelling."""
    spellings: dict[str, str] = {}
    for label, _ in Counter(answers).most_common():
        spellings.setdefault(label_key(label), label)
    return tuple(spellings[key] for key in sorted(spellings))
