"""One student must not hold up the class. A timeout here only keeps a failing test from hanging."""

import copy
import json
import socket
import time
from dataclasses import replace
from threading import Event
from types import SimpleNamespace

import httpx
import pytest
import torch
from gradio_client import Client
from gradio_client.exceptions import AppError
from numpy.testing import assert_array_equal

from attention_lab.experiments.cost import Cost, CostPoint
from attention_lab.locales import say, speaking
from attention_lab.runners.layer_breaks import at_each_layer, layer_reached
from attention_lab.ui.scene import Scene
from attention_lab.ui.serving import kept_runs, lanes, memory
from attention_lab.ui.serving.host import Host
from attention_lab.ui.serving.scheduler import Lane, tell_part, tell_progress
from attention_lab.ui.tabs import explore, lessons, links
from attention_lab.ui.tabs.anatomy import experiments
from attention_lab.ui.web import routes, server
from attention_lab.ui.web.options import Options

LONG = 60
TEA = {"model": "translator", "text": "I like tea."}
LARGE = {"model": "large", "text": "good film"}


@pytest.fixture
def large(tiny_classifying):
    """The classifier, passed off as one of Hugging Face's. `passes` has the edits of each time that it ran."""
    model = copy.copy(tiny_classifying)
    model.can, model.passes, observe = replace(model.can, light=False, textbook=False), [], model._observe
    model._observe = lambda task, edits, *rest: model.passes.append(edits) or observe(task, edits, *rest)
    return model


@pytest.fixture
def host(tiny_translating, large, monkeypatch):
    monkeypatch.setattr(lanes, "PLACES", 8)
    return Host({"translator": tiny_translating, "large": large}, workers=1)


@pytest.fixture
def stall(monkeypatch):
    """Makes a function wait for `go`, and counts its calls."""
    stalled = SimpleNamespace(started=Event(), go=Event(), calls=0)

    def stall(owner, name, function=None):
        function = function or getattr(owner, name)

        def waiting(*args, **keywords):
            stalled.calls += 1
            stalled.started.set()
            assert stalled.go.wait(LONG)
            return function(*args, **keywords)

        monkeypatch.setattr(owner, name, waiting)
        return stalled

    yield stall
    stalled.go.set()


def answered(host, handler, request):
    return host.submit(handler, request).result(LONG)


def test_thirty_prunings_are_one_and_typing_passes_them(host, stall):
    pruning = stall(explore, "prune")
    tickets = [host.submit(explore.pruning, TEA, visitor) for visitor in range(30)]
    assert pruning.started.wait(LONG)
    assert "data" in answered(host, explore.every_head, TEA | {"text": "I like"})
    pruning.go.set()
    assert all(each.result(LONG)["data"] == tickets[0].result()["data"] for each in tickets) and pruning.calls == 1


def test_a_latecomer_gets_the_kept_answer_without_queueing_but_not_in_another_language(host, stall):
    first = answered(host, explore.pruning, TEA)
    pruning = stall(explore, "prune")
    host.submit(explore.pruning, TEA | {"seed": 1})
    assert answered(host, explore.pruning, TEA) == first
    with speaking("uk"):
        ukrainian = host.submit(explore.pruning, TEA)
    pruning.go.set()
    assert ukrainian.result(LONG)["data"]["figure"] != first["data"]["figure"]


def test_a_kept_answer_does_not_outlive_the_weights(host, tiny_translating, stall):
    pruning = stall(explore, "prune")
    pruning.go.set()
    answered(host, explore.pruning, TEA)
    (weights := next(tiny_translating.model.parameters()).data).neg_()
    try:
        answered(host, explore.pruning, TEA)
    finally:
        weights.neg_()
    assert pruning.calls == 2


def test_a_real_pruning_stops_within_a_layer_of_its_client_leaving(host, stall):
    prune, layers, ended = explore.prune, [], Event()

    def counted(*args, **keywords):
        try:
            with at_each_layer(lambda: layers.append(1) or (len(layers) == 20 and ticket.cancel())):
                return prune(*args, **keywords)
        finally:
            ended.set()

    pruning = stall(explore, "prune", counted)
    ticket = host.submit(explore.pruning, TEA)
    pruning.go.set()
    assert ended.wait(LONG) and len(layers) == 20


def test_requests_that_may_change_something_are_never_shared(host):
    go, calls = Event(), []

    def vote(host, request: lessons.LessonRequest):
        calls.append(go.wait(LONG))
        return {}

    tickets = [host.submit(vote, {"id": "same"}) for _ in range(5)]
    go.set()
    assert all("data" in each.result(LONG) for each in tickets) and len(calls) == 5


def test_sixty_wait_for_one_measurement_of_cost_and_nobody_else_does(host, stall):
    points = [CostPoint(n, Cost(1, 1), Cost(4, 4)) for n in (100, 400)]
    measuring = stall(experiments, "_measured", lambda config, device: points)
    tickets = [host.submit(experiments.cost, {}) for _ in range(60)]
    assert measuring.started.wait(LONG)
    assert "data" in answered(host, explore.every_head, TEA) and "data" in answered(host, explore.pruning, TEA)
    measuring.go.set()
    assert all("data" in each.result(LONG) for each in tickets) and measuring.calls == 1


def fill_the_large_models_lane(host):
    return [host.submit(explore.every_head, LARGE | {"text": f"film {number}"}) for number in range(lanes.PLACES)]


def test_a_crowd_on_a_large_model_makes_only_that_busy(host, large, stall):
    running = stall(large, "run")
    crowd = fill_the_large_models_lane(host)
    assert answered(host, explore.every_head, LARGE) == {"error": say("error.busy"), "again": True}
    assert "data" in answered(host, explore.every_head, TEA)
    assert answered(host, links.open_link, {"link": "2.x"}) == {"error": say("link.broken")}
    running.go.set()
    assert all("data" in each.result(LONG) for each in crowd) and "data" in answered(host, explore.every_head, LARGE)


def test_a_short_run_passes_a_request_that_turns_out_to_be_long(host):
    def endless(host, scene: Scene):
        while True:
            layer_reached()

    waiting = host.submit(endless, LARGE)
    try:
        assert "data" in answered(host, explore.one_head, LARGE) and not waiting.done()
    finally:
        host.scheduler.close()


def test_a_short_text_does_not_wait_for_lengthy_ones_that_have_just_begun(host, monkeypatch):
    for name, lane in host.scheduler._lanes.items():
        monkeypatch.setitem(host.scheduler._lanes, name, replace(lane, seconds=10 * LONG))
    go = Event()

    def read(host, scene: Scene):
        return {"read": go.wait(2 * LONG)}

    earlier = {"earlier": [{"role": "user", "content": "a" * 900}]}
    lengthy = [{"text": "a" * 900}, {"text": "b" * 900}, {"chat": earlier}, {"text": "c", "chat": earlier}]
    for each in lengthy:
        host.submit(read, LARGE | each)
    try:
        assert "data" in answered(host, explore.one_head, LARGE)
    finally:
        go.set()


def test_a_short_text_passes_the_long_ones_that_wait(host, monkeypatch):
    monkeypatch.setitem(host.scheduler._lanes, "lengthy", Lane(1, 9))
    go, order = Event(), []

    def note(host, scene: Scene):
        order.append(go.wait(LONG) and len(scene.text))
        return {}

    tickets = [host.submit(note, LARGE | {"text": "a" * length}) for length in (9000, 8000, 7000, 900)]
    go.set()
    assert all(each.result(LONG) for each in tickets) and order == [9000, 900, 8000, 7000]


def test_a_run_is_not_made_anew_for_each_head(host, large, received):
    scene = LARGE | {"intervention": {"hidden": [{"stack": "encoder", "position": 1}]}}
    heads = [received(answered(host, explore.one_head, scene | {"head": head})["data"])["head"] for head in range(4)]
    assert len(large.passes) == 2
    alone = large.run(LARGE["text"], Scene(**scene).intervention)
    after, before = (run.attention["encoder"].weights[0, 2] for run in (alone, alone.before))
    assert_array_equal(heads[2]["values"], after)
    assert_array_equal(heads[2]["difference"], after - before)


def test_a_large_models_small_runs_are_bounded_in_number(large, monkeypatch):
    monkeypatch.setattr(kept_runs, "MOST_RUNS", 3)
    host = Host({"large": large})
    for number in (0, 1, 2, 0, 3, 0, 1):
        host.run(Scene(model="large", text=f"film {number}"))
    assert len(large.passes) == 5


def out_of_graphics_memory():
    raise torch.OutOfMemoryError


@pytest.mark.parametrize(
    "allocate", [lambda: torch.empty(2**60, dtype=torch.uint8), lambda: bytearray(2**60), out_of_graphics_memory]
)
def test_running_out_of_memory_is_a_message_and_frees_the_kept_runs(host, large, allocate):
    def greedy(host, scene: Scene):
        return allocate()

    answered(host, explore.one_head, LARGE)
    assert answered(host, greedy, LARGE) == {"error": say("error.out_of_memory"), "again": True}
    assert "data" in answered(host, explore.one_head, LARGE) and len(large.passes) == 2


def test_any_other_fault_is_raised(host):
    def broken(host, scene: Scene):
        return torch.ones(2) @ torch.ones(3)

    with pytest.raises(RuntimeError):
        answered(host, broken, LARGE)


@pytest.mark.parametrize(("at_first", "later", "fits"), [(9e9, 2e9, True), (4e8, 3e8, True), (9e8, 4e8, False)])
def test_a_large_model_stops_before_linux_would_kill_the_server(host, monkeypatch, at_first, later, fits):
    readings = iter([at_first])
    monkeypatch.setattr(memory, "free_bytes", lambda: next(readings, later))
    assert answered(host, explore.one_head, LARGE).get("error") == (None if fits else say("error.out_of_memory"))


def test_free_memory_is_the_machines_or_the_containers_whichever_is_less(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "MEMINFO", tmp_path / "meminfo")
    monkeypatch.setattr(memory, "CGROUP", tmp_path)
    assert memory.free_bytes() == float("inf")
    (tmp_path / "meminfo").write_text("MemFree:   1 kB\nMemAvailable:    7 kB\nActive(file):  3 kB\nSwapFree:  2 kB\n")
    (tmp_path / "memory.current").write_text("900\n")
    (tmp_path / "memory.stat").write_text("anon 600\nfile 300\ninactive_file 200\nactive_file 50\n")
    for limit, free in (("max", 9 * 1024), ("1000", 350), ("1000000", 9 * 1024)):
        (tmp_path / "memory.max").write_text(f"{limit}\n")
        assert memory.free_bytes() == free


@pytest.fixture
def served(host, monkeypatch):
    monkeypatch.setenv("GRADIO_ANALYTICS_ENABLED", "False")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    running = server.launch(host, Options(port=port))
    yield running
    running.stop()


def test_over_http_a_closed_connection_drops_its_work_and_gradio_client_has_the_same_places(
    host, served, large, stall, monkeypatch
):
    # Work that is stalled would soon give up its worker, and the next would start.
    monkeypatch.setitem(
        host.scheduler._lanes, "heavy", replace(host.scheduler._lanes["heavy"], seconds=LONG, workers=1)
    )
    running, submit, submitted, left = stall(large, "run"), host.submit, Event(), Event()
    crowd = fill_the_large_models_lane(host)
    client = Client(served.url, verbose=False, analytics_enabled=False)
    with pytest.raises(AppError, match=say("error.busy")):
        client.predict("good film", model="large", api_name="/classify")
    assert client.predict(TEA["text"], api_name="/translate")
    crowd.pop().cancel()

    def watched(*given):
        (ticket := submit(*given)).add_done_callback(lambda ticket: ticket.cancelled() and left.set())
        submitted.set()
        return ticket

    monkeypatch.setattr(host, "submit", watched)
    body = json.dumps({"name": "every_head", "request": LARGE})
    with socket.create_connection(("127.0.0.1", served.page.server_port)) as line:
        headers = f"Host: lab\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
        line.sendall(f"POST /_lab/ask HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode())
        assert submitted.wait(LONG)
    assert left.wait(LONG)
    running.go.set()
    last = {"name": "every_head", "request": LARGE | {"text": "the very last film" + " " * 250}}
    assert "data" in httpx.post(f"{served.url}_lab/ask", json=last, trust_env=False, verify=False, timeout=LONG).json()
    assert running.calls == len(crowd) + 1


def test_a_streamed_reply_comes_line_by_line_and_stops_when_its_reader_leaves(served, monkeypatch):
    heard, ended = Event(), Event()

    def write(host, scene: Scene):
        try:
            tell_progress(1, 2)
            assert heard.wait(LONG)
            while scene.text == "endless":
                tell_part({"output": "so far"})
                time.sleep(0.01)
            return {"output": "whole"}
        finally:
            ended.set()

    def asking(text, stream=True):
        envelope = {"name": "write", "request": TEA | {"text": text}, "stream": stream}
        headers = {"Accept-Encoding": "br, gzip"}
        return httpx.stream(
            "POST", f"{served.url}_lab/ask", json=envelope, headers=headers, trust_env=False, verify=False
        )

    monkeypatch.setitem(routes.ROUTES, "write", write)
    with asking("endless") as response:
        lines = map(json.loads, response.iter_lines())
        assert next(lines)["progress"] == {"done": 1, "total": 2}
        heard.set()
        assert next(lines)["part"] == {"output": "so far"} and not ended.is_set()
    assert ended.wait(LONG)
    for stream in (True, False):
        with asking("short", stream) as response:
            *before, last = map(json.loads, response.iter_lines())
        assert last["data"] == {"output": "whole"} and (stream or not before)
