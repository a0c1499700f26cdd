"""Whether each reply that a class got is what the same request gets when nobody else is there."""

import base64
import json
import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from attention_lab.lessons.reading import Lesson
from attention_lab.runners.base import BaseRunner
from attention_lab.ui.serving.host import Host
from attention_lab.ui.tabs.handlers import ROUTES

from .simulated_page import Log, unpacked

TOLERANCE = 1e-3
"""A sentence that was translated in a batch has its sums in another order."""
PACKED = {"floats": ("<f4", TOLERANCE), "float16": ("<f2", TOLERANCE), "bytes": ("i1", 1)}
THE_SERVERS_OWN = ("settings", "cost")
"""Another server would answer otherwise, so these only have to be the same for all."""


def alike(found: Any, expected: Any, name: str = "") -> bool:
    if found == expected:
        return True
    if isinstance(found, dict) and isinstance(expected, dict):
        return found.keys() == expected.keys() and all(alike(found[key], expected[key], key) for key in found)
    if isinstance(found, list) and isinstance(expected, list):
        return len(found) == len(expected) and all(map(alike, found, expected))
    if isinstance(found, float) and isinstance(expected, float):
        return math.isclose(found, expected, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    if name in PACKED and len(found) == len(expected):
        type, tolerance = PACKED[name]
        first, second = (np.frombuffer(base64.b64decode(each), type).astype(float) for each in (found, expected))
        return np.allclose(first, second, rtol=TOLERANCE, atol=tolerance)
    return False


def check(log: Log, models: Mapping[str, BaseRunner], lessons: Mapping[str, Lesson]) -> None:
    """Adds to the log's errors and mixed answers. Each text gets a new Host, so no kept Run is of another."""
    by_text = defaultdict(list)
    for name, written in log.replies:
        request = json.loads(written)
        by_text[request.get("model"), request.get("text")].append((name, written, request))
    for requests in by_text.values():
        host = Host(models, lessons=lessons)
        for name, written, request in requests:
            replies = [(unpacked(body), times) for body, times in log.replies[name, written].items()]
            alone = replies[0][0] if name in THE_SERVERS_OWN else _as_sent(host.answer(ROUTES[name], request))
            for reply, times in replies:
                # To refuse a half-typed text is an answer too, if it is refused alone.
                if "error" in reply and (reply.get("again") or reply["error"] != alone.get("error")):
                    log.errors[f"{name}: {reply['error']}"] += times
                elif not alike(reply.get("data"), alone.get("data")):
                    log.mixed[f"{name}: {request.get('text', '')[:60]}"] += times


def _as_sent(answer: object) -> dict[str, Any]:
    return json.loads(json.dumps(answer))
