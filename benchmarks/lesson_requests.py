"""What the page asks of the server at each step of the lessons, noted from a real browser."""

import base64
import json
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from attention_lab.lessons.reading import Lesson
from attention_lab.runners.loading import BUNDLED_MODELS
from attention_lab.ui.tabs.links import LINK_VERSION

from .launching import as_regular, chromium, served

Asking = tuple[str, dict[str, Any]]
"""A handler's name, and the request."""

NOT_OF_THE_STEP = ("settings", "open_link", "room")
SETTLED = """async () => {
    const deadline = performance.now() + 300_000;
    for (let calm = 0; calm < 4; calm = document.querySelector("[aria-busy=true]") ? 0 : calm + 1) {
        if (performance.now() > deadline) throw new Error("The page is still busy.");
        await new Promise(done => setTimeout(done, 50));
    }
}"""


@dataclass(frozen=True)
class StepRequests:
    lesson: str
    index: int
    show: list[Asking]
    done: list[Asking]
    """After "Show me"."""


def bundled_steps(lessons: Mapping[str, Lesson]) -> Iterator[tuple[str, int, list[dict[str, Any] | None]]]:
    """Each step's lesson, number and two states. Steps that would download a model are left out."""
    for id, lesson in lessons.items():
        for index, step in enumerate(lesson.steps):
            states = [step.show, step.done]
            if all(each["scene"]["model"] in BUNDLED_MODELS for each in states if each and each.get("scene")):
                yield id, index, states


def record(lessons: Mapping[str, Lesson], most: int) -> list[StepRequests]:
    """On a server of its own, so that the class's starts with nothing worked out."""
    asked: list[Asking] = []
    with served() as (address, _), chromium() as browser:
        as_regular(page := browser.new_page())
        page.set_default_timeout(300_000)
        page.on("request", lambda sent: asked.append(_asking(sent.post_data)) if sent.url.endswith("/ask") else None)
        page.goto(address)
        page.wait_for_selector(".explore.ready")
        page.evaluate(SETTLED)

        def requests_of(state: dict[str, Any] | None) -> list[Asking]:
            asked.clear()
            if state:
                link = base64.urlsafe_b64encode(zlib.compress(json.dumps(state).encode())).decode().rstrip("=")
                with page.expect_response(lambda reply: '"open_link"' in (reply.request.post_data or "")):
                    page.evaluate("link => { location.hash = link; }", f"{LINK_VERSION}.{link}")
                page.wait_for_selector(f".view.{state['tab']}:visible")
                page.evaluate(SETTLED)
            return [each for each in asked if each[0] not in NOT_OF_THE_STEP]

        steps = list(bundled_steps(lessons))[:most]
        return [StepRequests(id, index, *map(requests_of, states)) for id, index, states in steps]


def _asking(body: str | None) -> Asking:
    envelope = json.loads(body or "")
    return envelope["name"], envelope["request"]
