"""From a click on a word of the reply to the shaded text, at 2,048 tokens: python -m benchmarks.shading"""

import statistics
import sys
from itertools import product
from pathlib import Path

from .launching import APP, as_regular, chromium, served
from .stopwatch import settle
from .timing import machine, spread

MODEL, TARGET, CLICKS = "SmolLM2-135M-Instruct", 100, 12
FACTS = [
    f"{who} {what} {where}."
    for where, what, who in product(
        ("near the old bridge", "behind the school", "on Willow Street", "by the harbour", "at the market"),
        ("sells plum cake", "repairs bicycles", "keeps bees", "paints boats", "teaches music", "grows roses"),
        ("The baker", "Our doctor", "My aunt", "A farmer", "The mayor", "His cousin", "Her neighbour", "A sailor"),
    )
]
TEXT = " ".join(FACTS) + "\n\nTell me about the people of this village."
STOPWATCH = Path(__file__).with_suffix(".js")


def main() -> int:
    with served(APP) as (address, _), chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(600_000)
        as_regular(page)
        page.goto(address)
        box = page.locator(".explore").get_by_label("Sentence", exact=True)
        page.locator(".explore").get_by_label("Model").select_option(MODEL)
        box.fill(TEXT)
        box.press("Enter")
        page.wait_for_selector(".given:has-text('Tell me about')")
        settle(page)
        times = []
        # No word is clicked twice, so no answer comes from a cache.
        for word in page.locator(".reply [data-word]").all()[:CLICKS]:
            page.evaluate(STOPWATCH.read_text(encoding="utf-8"))
            word.click()
            times.append(page.evaluate("window.elapsed"))
            settle(page)
        print(f"{machine()}, Chromium {browser.version}\n{page.inner_text('.text-card .heading .note')}\n")
    print("| Action | Median (quartiles) | Slowest | Target |\n|---|---|---|---|")
    print(f"| Click on a word to shaded text, all heads | {spread(times)} | {max(times):.0f} ms | {TARGET} ms |")
    return int(statistics.median(times) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
