"""A real server and a real browser, for the benchmark and the browser tests."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Browser, BrowserContext, Page, sync_playwright

APP = (sys.executable, str(Path(__file__).parents[1] / "app.py"))
NETWORK_NAME = "classroom.test"
"""This machine as a phone sees it: not local and not secure, so that the browser takes gzip but no Brotli."""
OFFLINE = (
    f"--host-resolver-rules=MAP {NETWORK_NAME} 127.0.0.1, MAP * ~NOTFOUND,"
    " EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost"
)
BARE = (
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton",
)
"""Without these, Chromium emulates a GPU, and draws its own toolbar as web pages in every new window."""
REGULAR = {"attention-lab.tour": "done", "attention-lab.controls": "all"}
"""What a browser remembers once the tour is declined and all controls are open."""

CELL = """([selector, row, column]) => {
    const plot = document.querySelector(`${selector} .plot`);
    plot.scrollIntoView({block: "nearest"});
    const {xaxis, yaxis} = plot._fullLayout, {left, top} = plot.getBoundingClientRect();
    return [left + xaxis._offset + xaxis.l2p(column), top + yaxis._offset + yaxis.l2p(row)];
}"""


@contextmanager
def served(
    command: Sequence[str] = APP,
    cwd: Path | None = None,
    port: int = 0,
    printed: list[str] | None = None,
    data: Path | None = None,
) -> Iterator[tuple[str, int]]:
    """The page's address and the server's process id. `printed` gets what it said on starting.

    Its room is new, unless `data` names the data folder of an earlier server.
    """
    with socket.create_server(("127.0.0.1", port)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "server.log"
        with log.open("wb") as written:
            environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
            environment["ATTENTION_LAB_DATA"] = str(data or folder)
            server = subprocess.Popen(
                [*command, "--no-browser", "--port", str(port)],
                stdout=written,
                stderr=written,
                cwd=cwd,
                env=environment,
            )
        try:
            deadline = time.monotonic() + 180
            while not (address := re.search(r"is at (http\S+)", log.read_text())):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{log.read_text()}")
                time.sleep(0.02)
            if printed is not None:
                printed.append(log.read_text())
            yield address[1], server.pid
        finally:
            server.kill()
            server.wait()


@contextmanager
def watching_memory(pid: int) -> Iterator[list[float]]:
    """Fills with that process's resident megabytes, twenty times a second."""
    process, finished = psutil.Process(pid), threading.Event()
    sizes = [process.memory_info().rss / 1e6]

    def watch() -> None:
        while not finished.wait(0.05):
            sizes.append(process.memory_info().rss / 1e6)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield sizes
    finally:
        finished.set()
        watcher.join()


@contextmanager
def chromium() -> Iterator[Browser]:
    """One from PATH, or else Playwright's own. It can find no host but this machine."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[OFFLINE, *BARE])


def as_regular(visitor: BrowserContext | Page) -> None:
    """Its pages open as they do for one who has been here before. What it chooses later is kept."""
    visitor.add_init_script(
        f"try {{ for (const [name, value] of Object.entries({json.dumps(REGULAR)})) localStorage[name] ??= value; }}"
        " catch {}"
    )


def cell_position(page: Page, selector: str, row: float, column: float) -> tuple[float, float]:
    """Where Plotly itself drew a cell of the heatmap inside `selector`, in the window's pixels."""
    x, y = page.evaluate(CELL, [selector, row, column])
    return x, y
