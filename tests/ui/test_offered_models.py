"""The models on offer: how they are loaded, and what the page is told of them."""

import json
import threading
import time
from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from types import SimpleNamespace

import pytest
import torch
from pydantic import TypeAdapter
from safetensors.torch import save_file

import attention_lab as lab
from attention_lab.locales import say, speaking
from attention_lab.model import build, save_checkpoint
from attention_lab.runners.own.runner import Runner
from attention_lab.training.replay import REPLAY, REPLAY_VERSION
from attention_lab.ui.serving import opening, presets
from attention_lab.ui.serving.host import Host
from attention_lab.ui.serving.models import PRESETS, OfferedModels
from attention_lab.ui.serving.presets import weight_bytes
from attention_lab.ui.tabs import explore, masks, positions
from attention_lab.ui.tabs.findings import findings
from attention_lab.ui.tabs.settings import PageSettings, settings

SCENE = {"model": "classifier", "text": "good film"}


@pytest.fixture
def hub(tiny_classifying, monkeypatch):
    """A host with room for two presets. One downloads once its `go` is set, and raises its `faults` first."""
    hub = SimpleNamespace(go=defaultdict(threading.Event), faults=defaultdict(list), tried=[], loaded=[], now=0.0)

    def locate(name, report):
        report(3, 10)
        hub.go[name].wait(60)
        hub.tried.append(name)
        if hub.faults[name]:
            raise hub.faults[name].pop()

    monkeypatch.setattr(presets, "locate", locate)
    monkeypatch.setattr(presets, "load", lambda name, device, accelerate: hub.loaded.append(name) or tiny_classifying)
    monkeypatch.setattr(presets, "expected_bytes", lambda folder: weight_bytes(tiny_classifying))
    monkeypatch.setattr(presets, "time", SimpleNamespace(monotonic=lambda: hub.now))
    monkeypatch.setattr(presets, "gc", SimpleNamespace(collect=bool))
    listed = {name: {"name": name} for name in "abc"}
    hub.go.update({name: threading.Event() for name in listed})
    room = 2 * weight_bytes(tiny_classifying)
    hub.host = Host(OfferedModels({"classifier": tiny_classifying}, listed, most_bytes=room), 1)
    return hub


def answered(host, model, until=lambda reply: "loading" not in reply, visitor=None):
    while not until(reply := host.answer(explore.one_head, SCENE | {"model": model}, visitor)):
        time.sleep(0.01)
    return reply


def test_a_stalled_download_shows_its_progress_and_holds_up_no_other_model(hub):
    progress = answered(hub.host, "a", lambda reply: reply["loading"]["total"])
    assert progress == {"loading": {"model": "a", "done": 3, "total": 10}}
    hub.go["b"].set()
    assert "data" in answered(hub.host, "classifier") and "data" in answered(hub.host, "b") and hub.tried == ["b"]
    hub.go["a"].set()
    assert "data" in answered(hub.host, "a") and hub.tried == ["b", "a"]


def test_loaded_models_are_bounded_by_memory(hub):
    for name in "abacab":
        hub.go[name].set()
        assert "data" in answered(hub.host, name)
    assert hub.tried == ["a", "b", "c", "b"]


def test_a_preset_that_somebody_is_using_is_not_put_away_for_another(hub):
    for go in hub.go.values():
        go.set()
    full = {"error": say("error.presets_in_use", name="c", others="a, b"), "again": True}
    for _ in range(3):
        assert "data" in answered(hub.host, "a", visitor=1) and "data" in answered(hub.host, "b", visitor=2)
        assert answered(hub.host, "c", visitor=3) == full
    assert hub.loaded == ["a", "b"]


@pytest.mark.parametrize("how", ["goes idle", "moves on"])
def test_a_preset_makes_room_once_its_visitor(hub, how):
    for go in hub.go.values():
        go.set()
    for visitor, name in enumerate("ab"):
        answered(hub.host, name, visitor=visitor)
    if how == "goes idle":
        hub.now += presets.IN_USE_SECONDS + 1
        answered(hub.host, "a", visitor=0)
    else:
        answered(hub.host, "classifier", visitor=1)
    assert "data" in answered(hub.host, "c", visitor=2) and "data" in answered(hub.host, "a", visitor=0)
    assert hub.loaded == ["a", "b", "c"]


def test_a_presets_size_is_known_before_it_is_read(tiny_classifying, tmp_path):
    halves = {name: each.detach().half() for name, each in tiny_classifying.model.named_parameters()}
    save_file(halves, tmp_path / "model.safetensors")
    assert presets.expected_bytes(tmp_path) == weight_bytes(tiny_classifying)


def test_running_out_of_memory_while_loading_is_said_so(hub):
    hub.faults["a"] = [MemoryError()]
    hub.go["a"].set()
    assert answered(hub.host, "a") == {"error": say("error.out_of_memory"), "again": True}


def test_a_model_that_can_never_fit_is_not_offered_another_try(hub):
    hub.go["a"].set()
    reply = answered(Host(OfferedModels({}, hub.host.models.presets.listed, most_bytes=1)), "a")
    assert list(reply) == ["error"] and "--model-memory" in reply["error"]


def test_any_failure_is_a_message_in_the_visitors_language_and_can_be_tried_again(hub):
    hub.faults["a"] = [RuntimeError("/a/path/on/the/host"), lab.InputError("Interrupted.")]
    hub.go["a"].set()
    assert answered(hub.host, "a") == {"error": "Interrupted.", "again": True}
    with speaking("uk"):
        assert answered(hub.host, "a") == {"error": say("error.model_failed", name="a"), "again": True}
    assert "data" in answered(hub.host, "a")


def test_a_failure_that_nobody_waited_for_is_not_told_to_the_next_visitor(hub):
    hub.faults["a"] = [lab.InputError("Interrupted.")]
    assert "loading" in hub.host.answer(explore.one_head, SCENE | {"model": "a"})
    hub.go["a"].set()
    for thread in threading.enumerate():
        if thread.name == "load a":
            thread.join(60)
    hub.now += 10
    assert "data" in answered(hub.host, "a") and hub.tried == ["a", "a"]


@pytest.fixture
def loads(tiny_translating, tiny_classifying, monkeypatch):
    """Tiny models stand in for the bundled ones."""
    monkeypatch.setattr(
        opening, "load", lambda name, *_, **__: tiny_translating if "transl" in name else tiny_classifying
    )


@pytest.mark.parametrize("first", [None, "translator"])
def test_a_superseded_model_answers_old_links_and_is_listed_only_if_the_host_named_it(loads, first):
    host = Host(opening.open_models(first, "cpu", False, 0))
    offers = {each["id"]: each for each in settings(host)["models"]}
    new, old = offers["translator-2"], offers["translator"]
    assert next(iter(offers)) == (first or "translator-2") and new["listed"] and old["listed"] == bool(first)
    assert "earlier" in old["name"] and "earlier" not in new["name"]
    assert "data" in host.answer(masks.one_mask, {"model": "translator", "text": "I like tea."})


def test_the_settings_have_the_promised_type_and_say_what_each_preset_can_do(tiny_classifying):
    told = json.loads(json.dumps(settings(Host(OfferedModels({"classifier": tiny_classifying}, PRESETS)))))
    TypeAdapter(PageSettings).validate_json(json.dumps(told), strict=True, extra="forbid")
    can = {each["id"]: each["can"] for each in told["models"]}
    assert can["gpt2"]["answers"] == "continuation" and can["vit-base-patch16-224"]["reads"] == "picture"
    groups = [group for group, _ in groupby(each["group"] for each in told["models"])]
    assert (
        groups == ["classify", "translate", "fill", "write", "see", "read"] and told["models"][0]["id"] == "classifier"
    )
    assert all(each["examples"]["sentences"] for each in told["models"])


@pytest.mark.parametrize("own_data", [["The dog has seen the cat.", "I like tea."], []])
def test_a_model_with_a_short_limit_opens_on_examples_that_it_can_read(tiny_translating, tmp_path, own_data):
    tokenizer = tiny_translating.tokenizer
    limit = len(tokenizer.read("The dog has seen the cat."))
    model = Runner(build(replace(tiny_translating.config, max_length=limit)), tokenizer)
    if own_data:
        replay = {"format_version": REPLAY_VERSION, "probes": [{"source": text} for text in own_data]}
        (tmp_path / REPLAY).write_text(json.dumps(replay))
    host = Host({"short/": model})
    host.models.folders["short/"] = tmp_path
    examples = settings(host)["models"][0]["examples"]
    assert not own_data or examples["sentences"] == own_data[::-1]
    for text in examples["sentences"]:
        scene = {"model": "short/", "text": text, "choice": "padding", "neighbour": examples["neighbour"]}
        assert "data" in host.answer(masks.one_mask, scene)
    text, other = examples["orders"]
    assert (
        text != other
        and host.answer(positions.two_orders, {"model": "short/", "text": text, "other": other})["data"]["gap"]
    )


def test_a_folders_id_tells_no_path(tiny_classifying, tmp_path, loads):
    save_checkpoint(tmp_path / "mine", tiny_classifying.model, tiny_classifying.tokenizer)
    assert next(iter(opening.open_models(str(tmp_path / "mine"), "cpu", False, 0).resident)) == "mine/"


NO_POSITIONS = """
from torch import nn

def build():
    layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
    return nn.Sequential(nn.Embedding(12, 8), layer, nn.Linear(8, 12))
"""


def test_the_host_may_name_a_python_file_and_the_page_gets_its_findings(tmp_path, loads):
    (tmp_path / "my_model.py").write_text(NO_POSITIONS)
    host = Host(opening.open_models(f"{tmp_path / 'my_model.py'}:build", "cpu", False, 0))
    mine, bundled = settings(host)["models"][:2]
    assert (mine["id"], mine["builds"], bundled["builds"]) == ("my_model.py:build", 1, None)

    def found():
        return host.answer(findings, {"model": mine["id"]})["data"]

    (shown,) = found()["findings"]
    assert (shown["name"], found()["notes"][0].startswith("Findings")) == ("no_positions", False)
    with speaking("uk"):
        assert found()["findings"][0]["message"] != shown["message"]
    for text in mine["examples"]["sentences"]:
        assert "data" in host.answer(explore.every_head, {"model": mine["id"], "text": text})


def test_a_visitor_cannot_name_a_python_file(host, tmp_path):
    (tmp_path / "my_model.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert "Choose from" in host.answer(explore.one_head, SCENE | {"model": f"{tmp_path}/my_model.py"[-100:]})["error"]
    assert not (tmp_path / "ran").exists()


def test_a_model_that_is_trained_while_it_is_served_is_shown_as_it_is_now(tiny_classifying):
    model = Runner(build(tiny_classifying.config), tiny_classifying.tokenizer)
    host = Host({"classifier": model})
    before = host.run(explore.Scene(**SCENE))
    with torch.no_grad():
        for parameter in model.model.parameters():
            parameter.mul_(2)
    assert (
        before.probabilities != host.run(explore.Scene(**SCENE)).probabilities == model.run("good film").probabilities
    )
