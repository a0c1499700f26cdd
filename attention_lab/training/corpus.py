"""Reading a corpus: one example a line, two tab-separated fields."""

import gzip
from pathlib import Path

Pair = tuple[str, str]


def read_pairs(path: Path) -> list[Pair]:
    with gzip.open(path, "rt", encoding="utf-8-sig") as lines:
        return [tuple(line.rstrip("\n").split("\t")) for line in lines]
