"""The page beside a bare Gradio page and beside our first release: starting, a first visit, and a click."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from shutil import unpack_archive
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Browser, Page

from .launching import APP, NETWORK_NAME, cell_position, chromium, served
from .page import SENTENCES
from .stopwatch import open_with, settle, stopwatch, submit
from .timing import comparison, interleaved

BARE = (sys.executable, str(Path(__file__).with_name("bare_page.py")))
RELEASE = "c114d2c"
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


@contextmanager
def _now_and_released() -> Iterator[list[str]]:
    """The addresses of two servers with the same model. The release comes from the checkout's history."""
    with TemporaryDirectory() as folder, ExitStack() as stack:
        archive = Path(folder, "release.tar")
        subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=Path(__file__).parents[1], check=True)
        unpack_archive(archive, folder)
        apps = APP, (sys.executable, str(Path(folder, "app.py")))
        yield [stack.enter_context(served([*app, "--model", "translator"]))[0] for app in apps]


def first_visit(browser: Browser, address: str) -> float:
    """The kilobytes that a phone gets, headers included, until the first plot is drawn and no more is asked for."""
    page, sizes = browser.new_page(viewport={"width": 390, "height": 844}, is_mobile=True, has_touch=True), []
    page.set_default_timeout(300_000)
    network = page.context.new_cdp_session(page)
    network.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    network.send("Network.enable")
    page.goto(address.replace("127.0.0.1", NETWORK_NAME))
    page.wait_for_selector(FIRST_PLOT)
    settle(page)
    page.wait_for_load_state("networkidle")
    page.close()
    return sum(sizes) / 1000


def _clicker(page: Page) -> Callable[[], float]:
    """A new sentence each time. Blocking a row's strongest cell in every head often changes the answer."""
    explore, sentences = page.locator(".explore"), enumerate(SENTENCES)
    explore.get_by_label("Cut", exact=True).check()
    explore.get_by_label("Everywhere").evaluate("radio => radio.click()")

    def click() -> float:
        index, sentence = next(sentences)
        submit(page, sentence)
        row = page.evaluate("document.querySelector('.one-head .plot').data[0].z")[1 + index % 8]
        x, y = cell_position(page, ".one-head", 1 + index % 8, row.index(max(row)))
        page.mouse.move(x, y)
        settle(page)
        milliseconds = stopwatch(page, "pointerup", partial(page.mouse.click, x, y))
        assert explore.locator(".side .change").is_visible(), "the click made no edit"
        explore.get_by_role("button", name="Reset", exact=True).click()
        settle(page)
        return milliseconds

    return click


def release(rounds: int) -> Iterator[str]:
    beside = f"our release, commit {RELEASE}"
    with _now_and_released() as addresses, chromium() as browser:
        ours, theirs = ([first_visit(browser, address)] for address in addresses)
        yield comparison("A phone's first visit", ours, beside, theirs, theirs[0] / 1000, "kB")
        clickers = (_clicker(open_with(browser, address)) for address in addresses)
        times = interleaved(dict(zip(("ours", "theirs"), clickers, strict=True)), rounds)
    yield comparison("Click on a cell to the redrawn result", times["ours"], beside, times["theirs"], 2)
