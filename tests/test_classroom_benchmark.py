"""Its "no mixed answers" is worth something only if it would notice one."""

import gzip
import json

from attention_lab.ui.serving.host import Host
from attention_lab.ui.tabs.handlers import ROUTES
from benchmarks.answers_alone import check
from benchmarks.simulated_page import Log


def test_another_students_answer_and_a_busy_server_are_counted_and_a_fair_refusal_is_not(tiny_translating):
    models, log = {"translator": tiny_translating}, Log()
    tea, empty = ({"model": "translator", "text": text} for text in ("I like tea.", " "))

    def answer(request):
        return Host(models).answer(ROUTES["one_head"], request)

    for request, reply, times in (
        (tea, answer(tea), 7),
        (tea, answer(tea | {"head": 1}), 2),
        (tea, {"error": "Busy.", "again": True}, 3),
        (empty, answer(empty), 5),
    ):
        log.replies["one_head", json.dumps(request)][gzip.compress(json.dumps(reply).encode())] = times
    check(log, models, {})
    assert log.mixed == {"one_head: I like tea.": 2} and log.errors == {"one_head: Busy.": 3}
