"""The words that the checker prints."""

import json
from functools import cache
from pathlib import Path


@cache
def catalogue() -> dict[str, str]:
    return json.loads(Path(__file__).with_name("messages.json").read_bytes())


def message(key: str, /, **values: object) -> str:
    return catalogue()[key].format(**values)
