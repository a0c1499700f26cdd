"""How fast the page answers, measured in Chromium against a real server: python -m benchmarks.page"""

import statistics
import sys
from functools import partial
from itertools import product

from playwright.sync_api import Page

from .launching import chromium, served, watching_memory
from .stopwatch import open_with, settle, stopwatch, submit
from .timing import machine, spread

SENTENCES = [
    f"{who} wants to {what} {when}."
    for who, what, when in product(
        ("My brother", "Our teacher", "The woman", "His friend", "Your father"),
        ("buy a new red car", "read a very good book"),
        ("before the winter", "after the party"),
    )
]
"""Twenty sentences of twelve words, so that no answer comes from a cache."""

TARGETS = {"enter": 400, "head": 50, "importance": 300, "push": 300}
NAMES = {
    "enter": "Enter to all heads drawn",
    "head": "Head switch",
    "importance": "Importance of all heads, drawn",
    "push": "Click on a token of the answer to signed grid",
}


def measure(page: Page) -> tuple[dict[str, list[float]], int]:
    """Milliseconds for each action, and how many requests the head switches made."""
    times: dict[str, list[float]] = {name: [] for name in TARGETS}
    requests: list[object] = []
    # The room asks for news every few seconds, whatever the user does.
    page.on("request", lambda request: requests.extend([] if '"room"' in (request.post_data or "") else [request]))
    switching = 0
    explore = page.locator(".explore")
    for index, sentence in enumerate(SENTENCES):
        times["enter"].append(submit(page, sentence))

        explore.locator(".tile[aria-current=true]").focus()
        before = len(requests)
        for key in ("ArrowRight", "ArrowLeft") if index % 2 else ("ArrowLeft", "ArrowRight"):
            times["head"].append(stopwatch(page, "keydown", partial(page.keyboard.press, key)))
        switching += len(requests) - before

        explore.get_by_label("Colour").focus()
        times["importance"].append(stopwatch(page, "keydown", partial(page.keyboard.press, "ArrowDown")))
        explore.get_by_label("Colour").select_option("None")
        settle(page)
        times["push"].append(stopwatch(page, "click", explore.locator("button.token").nth(index % 8).click))
        explore.get_by_label("Colour").select_option("None")
        explore.get_by_role("radio", name="Lines").check()
        settle(page)
    return times, switching


def use_the_rest(page: Page) -> None:
    """The longest input, every drawer and every tab, for the memory figure."""
    submit(page, " ".join(SENTENCES[:8]))
    for drawer in ("lens", "prune", "align", "compare"):
        page.locator(f".{drawer} > summary").click()
    for tab in ("Positions", "Masks", "Anatomy", "Train"):
        page.get_by_role("tab", name=tab).click()
        page.wait_for_timeout(1000)
        settle(page)


def main() -> int:
    with served() as (address, pid), chromium() as browser, watching_memory(pid) as sizes:
        page = open_with(browser, address)
        times, requests = measure(page)
        usual = max(sizes)
        use_the_rest(page)
        print(f"{machine()}, Chromium {browser.version}\n")

    print("| Action | Median (quartiles) | Slowest | Target |\n|---|---|---|---|")
    for name, each in times.items():
        print(f"| {NAMES[name]} | {spread(each)} | {max(each):.0f} ms | {TARGETS[name]} ms |")
    print("\n| Meanwhile | Measured | Target |\n|---|---|---|")
    print(f"| Requests made by the head switches | {requests} | 0 |")
    print(f"| The server's memory, at its peak | {usual:.0f} MB | 700 MB |")
    print(f"| The same, after a long input and every tab | {max(sizes):.0f} MB | 700 MB |")
    missed = any(statistics.median(each) > TARGETS[name] for name, each in times.items())
    return int(missed or requests > 0 or max(sizes) > 700)


if __name__ == "__main__":
    sys.exit(main())
