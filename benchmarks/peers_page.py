"""How long the page takes to start, beside a bare Gradio page."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .launching import chromium, served
from .timing import comparison, interleaved

BARE = (sys.executable, str(Path(__file__).with_name("bare_page.py")))
FIRST_PLOT = ".one-head .heatmaplayer image"


def starting(rounds: int) -> Iterator[str]:
    with chromium() as browser:

        def first_sight(selector: str, **options: Any) -> float:
            page, started = browser.new_page(), time.perf_counter()
            with served(**options) as (address, _):
                page.goto(address, wait_until="commit")
                page.wait_for_selector(selector, timeout=300_000)
                milliseconds = 1000 * (time.perf_counter() - started)
                page.close()
            return milliseconds

        measures = {"ours": lambda: first_sight(FIRST_PLOT), "bare": lambda: first_sight("textarea", command=BARE)}
        times = interleaved(measures, rounds)
    yield comparison(
        "Start to first plot", times["ours"], "a bare Gradio page that imports torch", times["bare"], 1 / 1.1
    )
