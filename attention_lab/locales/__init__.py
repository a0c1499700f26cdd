"""The words that users read. Python and the browser share one file for each language."""

import json
from functools import cache
from pathlib import Path


@cache
def messages() -> dict[str, str]:
    return json.loads((Path(__file__).parent / "en.json").read_bytes())


def say(key: str, /, **values: object) -> str:
    return messages()[key].format(**values)
