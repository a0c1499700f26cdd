"""What the people in benchmarks.classroom do."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from itertools import count
from random import Random
from typing import Any

from attention_lab.ui.serving.host import request_class
from attention_lab.ui.tabs.handlers import ROUTES

from .lesson_requests import Asking, StepRequests
from .simulated_page import Inquiry, Page, unpacked

TYPISTS = 0.15
"""At each step. A real class stays seven times as long on one, so it is as if everyone typed a sentence there."""
KEY_SECONDS, ROOM_SECONDS = 0.2, 2.0
BERT_SECONDS, LONG_TEXT_EVERY = 4.0, 150.0
KEYS, LAST_KEYS = "Typing: from any key to the next answer shown", "Typing: from the last key to its answer"
CLICKS, LONG, ROOM = (
    "A step's other requests",
    "Long work: pruning, roles, hiding, every mask",
    "Votes and the room's news",
)
COST, BERT, LONG_BERT = "Why length costs", "BERT", "BERT at 512 tokens: the run, and each next head"
UNPLACED: dict[str, list[object]] = {"hidden": [], "blocked": [], "patches": []}
"""The edits that a new sentence clears."""


def _sort_of(name: str) -> str:
    return {"long": LONG, "measuring": COST}.get(request_class(ROUTES[name]).lane, CLICKS)


async def _until(moment: float) -> None:
    await asyncio.sleep(moment - time.monotonic())


class Student:
    def __init__(self, page: Page, seed: int, sentences: Iterator[str]) -> None:
        self._page, self._random, self._sentences = page, Random(seed), sentences
        self._open: list[Inquiry] = []
        self._place: dict[str, Any] | None = None

    async def attend(self, steps: Sequence[StepRequests], start: float, pace: float) -> None:
        """All get each step within two seconds, vote, and press "Show me". Some then try a sentence of their own."""
        await _until(start + self._random.uniform(0, 2))
        await self._page.ask("settings", {}, CLICKS)
        listening = asyncio.create_task(self._listen())
        for number, step in enumerate(steps):
            moments = [start + number * pace + self._random.uniform(*span) for span in ((0, 2), (2, 4), (4, 6))]
            await _until(moments[0])
            self._place = {"id": step.lesson, "step": step.index}
            if step.index == 0:
                await self._page.ask("lesson", {"id": step.lesson}, CLICKS)
            self._show(step.show)
            await _until(moments[1])
            await self._ask_room(self._random.randrange(2))
            await _until(moments[2])
            self._show(step.done or step.show)
            if self._random.random() < TYPISTS:
                await asyncio.sleep(self._random.uniform(1, max(1, pace - 16)))
                await self.type_into(step.done or step.show)
        await _until(start + len(steps) * pace)
        listening.cancel()
        await asyncio.gather(*(each.settled() for each in self._open))

    def _show(self, requests: Sequence[Asking]) -> None:
        for inquiry in self._open:
            inquiry.ask(None)
        self._open = [Inquiry(self._page, name, _sort_of(name)) for name, _ in requests]
        for inquiry, (_, request) in zip(self._open, requests, strict=True):
            inquiry.ask(request)

    async def type_into(self, requests: Sequence[Asking], sorts: tuple[str, str] = (KEYS, LAST_KEYS)) -> None:
        """Key by key. Each answer that is shown sends the open drawers, such as pruning, after the new text."""
        if not (with_text := [each for each in requests if "text" in each[1]]):
            return
        (name, first), *others = with_text
        others = [each for each in others if each[1]["text"] == first["text"]]
        drawers = [Inquiry(self._page, each, _sort_of(each)) for each, _ in others]
        unanswered, text = list[float](), ""
        waits = self._page.log.seconds[sorts[0]]

        def retyped(request: dict[str, Any]) -> dict[str, Any]:
            return request | {"text": text, "intervention": request.get("intervention", {}) | UNPLACED}

        def shown() -> None:
            waits.extend(time.monotonic() - key for key in unanswered)
            unanswered.clear()
            for drawer, (_, request) in zip(drawers, others, strict=True):
                drawer.ask(retyped(request))

        box = Inquiry(self._page, name, "", shown)
        for letter in next(self._sentences):
            await asyncio.sleep(self._random.gammavariate(4, KEY_SECONDS / 4))
            text += letter
            unanswered.append(last := time.monotonic())
            box.ask(retyped(first))
        await box.settled()
        self._page.log.seconds[sorts[1]].append(time.monotonic() - last)
        self._open += drawers

    async def _ask_room(self, choice: int | None = None) -> None:
        votes = [] if choice is None or not self._place else [self._place | {"choice": choice}]
        request = {"voter": self._page.id, "place": self._place, "votes": votes}
        if not (body := await self._page.ask("room", request, ROOM, noted=False)):
            return
        if "error" in (reply := unpacked(body)):
            self._page.log.errors[f"room: {reply['error']}"] += 1
        elif votes and reply["data"]["tally"]["mine"] != choice:
            self._page.log.mixed["room"] += 1

    async def _listen(self) -> None:
        while True:
            await self._ask_room()
            await asyncio.sleep(ROOM_SECONDS)


async def use_bert(page: Page, model: str, sentences: Iterator[str], end: float, long_text: str | None) -> None:
    """A sentence and an edit to it by turns. With `long_text`, now and then its scores, edited, head after head."""
    hidden, long_due = {"hidden": [{"stack": "encoder", "position": 2}]}, time.monotonic() + LONG_TEXT_EVERY / 5
    for turn in count():
        if time.monotonic() > end:
            return
        if turn % 2 == 0:
            scene: dict[str, Any] = {"model": model, "text": next(sentences).rpartition(" ")[0] + " [MASK]."}
        await page.ask("every_head", scene | {"intervention": hidden if turn % 2 else {}}, BERT)
        if turn == 0:
            await page.ask("roles", {"model": model}, LONG)
        if long_text and time.monotonic() > long_due:
            long_due += LONG_TEXT_EVERY
            long = {"model": model, "text": long_text, "intervention": hidden, "view": {"measure": "scores"}}
            await page.ask("every_head", long, LONG_BERT)
            for head in range(4):
                await page.ask("one_head", long | {"layer": 5, "head": head}, LONG_BERT)
        await asyncio.sleep(BERT_SECONDS)
