"""Does the main job in Firefox or WebKit, which the tests' Playwright cannot drive: `xvfb-run python -m
scripts.other_browsers firefox`. It needs geckodriver, or for `webkit` Debian's webkit2gtk-driver.
"""

import argparse
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import httpx
import numpy as np
from PIL import ImageGrab

import attention_lab as lab
from benchmarks.launching import APP, served

DRIVERS = {"firefox": "geckodriver", "webkit": "WebKitWebDriver"}
TEXT, PATIENCE = "My sister bought a red car yesterday.", 300
SELECT_ALL, PASTE, ENTER = "\ue009a", "\ue009v", "\ue007"
BOX, ANSWER = "//*[contains(@class, 'sentence-bar')]//input[@type='text']", "$('.answer .now')?.textContent"


def wait_for(what: str, look: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not look():
        if time.monotonic() > deadline:
            raise TimeoutError(what)
        time.sleep(0.5)


class Window:
    """As much of WebDriver as is needed."""

    def __init__(self, client: httpx.Client) -> None:
        self._client, self._session = client, "/session"
        opened = self.send("", capabilities={})
        self._session += f"/{opened['sessionId']}"
        print(opened["capabilities"]["browserName"], opened["capabilities"]["browserVersion"])

    def send(self, path: str, method: str = "POST", **body: object) -> Any:
        reply = self._client.request(method, self._session + path, json=body if method == "POST" else None)
        if reply.is_error:
            raise RuntimeError(reply.text)
        return reply.json()["value"]

    def value(self, expression: str) -> Any:
        script = f"const $ = (selector) => document.querySelector(selector); return {expression}"
        return self.send("/execute/sync", script=script, args=[])

    def until(self, expression: str) -> None:
        wait_for(expression, lambda: self.value(f"Boolean({expression}) && !$('[aria-busy=true]')"))

    def use(self, xpath: str, *keys: str) -> None:
        (element,) = self.send("/element", using="xpath", value=xpath).values()
        self.send(f"/element/{element}/click")
        # One at a time, or WebKit would keep Ctrl held down.
        for text in keys:
            self.send(f"/element/{element}/value", text=text)

    def shows(self, run: lab.Run) -> None:
        self.until(f"{ANSWER}?.replace(/[\u2068\u2069]/g, '') === {run.output!r} && !$('.shell[data-behind]')")
        scene, drawn = self.value("[history.state.scene, $('.one-head .plot').data[0].z.map((row) => [...row])]")
        weights = run.attention[scene["kind"]].weights[scene["layer"], scene["head"]]
        np.testing.assert_allclose(np.nan_to_num(np.array(drawn, dtype=float)), weights, atol=1e-4)


@contextmanager
def window_of(browser: str) -> Iterator[Window]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def listening() -> bool:
        with socket.socket() as asking:
            return asking.connect_ex(("127.0.0.1", port)) == 0

    with ExitStack() as stack:
        stack.callback(stack.enter_context(subprocess.Popen([DRIVERS[browser], f"--port={port}"])).terminate)
        wait_for("the driver", listening)
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=PATIENCE)
        window = Window(stack.enter_context(client))
        stack.callback(window.send, "", "DELETE")
        yield window


def main_job(window: Window, address: str, picture: Callable[[str], None]) -> None:
    translator = lab.load("translator", device="cpu")
    edited = translator.run(TEXT, lab.Intervention(hidden=[lab.Key("encoder", 5)]))
    window.send("/window/rect", width=1366, height=850)
    window.send("/url", url=address)
    window.until("$('.explore.ready .main-svg')")
    picture("first")
    # The choice is remembered, so the next visit opens on tokens and not on whole words.
    window.use("//button[contains(@class, 'all-controls')]")
    window.send("/url", url="about:blank")
    window.send("/url", url=address)
    window.until("$('.explore.ready .tile')")
    window.value("void addEventListener('error', ({message}) => (window.failure = message))")
    window.value("void addEventListener('unhandledrejection', ({reason}) => (window.failure = `${reason}`))")
    window.use(BOX, SELECT_ALL, TEXT + ENTER)
    window.shows(translator.run(TEXT))
    window.use("//button[contains(@class, 'sentence-word')][contains(., 'red')]")
    window.shows(edited)
    window.use("//header//button[contains(@class, 'share')]")
    window.until("$('.status .message span')")
    picture("explore")
    if not (link := window.value("$('.status input')?.value")):
        window.use(BOX, SELECT_ALL, PASTE)
        link = window.value("$('.sentence-bar input[type=text]').value")
        print("The link was copied.")
    for number, tab in enumerate(("anatomy", "positions", "masks", "train", "lessons"), start=2):
        window.use(f"//header//*[@role='tab'][{number}]")
        window.until(f"$('.view.{tab} :is(.main-svg, .vector, .lesson-list)')")
        picture(tab)
    assert not (failure := window.value("window.failure")), failure
    window.send("/url", url="about:blank")
    window.send("/url", url=link)
    window.shows(edited)
    print(f"Typing, an edit, every tab and the link work: {link}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("browser", choices=DRIVERS)
    parser.add_argument("--address", help="of a server with --model translator (default: start one)")
    parser.add_argument("--pictures", type=Path, help="a folder for screenshots")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        address = arguments.address or stack.enter_context(served([*APP, "--model", "translator"]))[0]
        window = stack.enter_context(window_of(arguments.browser))

        def picture(name: str) -> None:
            print("Reached:", name, flush=True)
            if arguments.pictures:
                # With no GPU, WebKit paints seconds after the page is ready.
                time.sleep(4)
                # Of the screen, since WebKit's driver can hang over a screenshot of its own.
                ImageGrab.grab().save(arguments.pictures / f"{arguments.browser}-{name}.png")

        stack.callback(picture, "end")
        main_job(window, address, picture)


if __name__ == "__main__":
    main()
