import re

import pytest

from attention_lab.locales import say
from attention_lab.model import save_checkpoint
from attention_lab.ui.scene import MAX_EDITS
from attention_lab.ui.tabs import explore
from attention_lab.ui.tabs.settings import settings

SCENE = {"model": "classifier", "text": "good film"}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"model": "gpt2"}, "Choose from: translator, classifier"),
        ({"model": "x" * 101}, "model is too long"),
        ({"text": " "}, "Type a sentence"),
        ({"text": None}, "text cannot have"),
        ({"text": "tea \ud83d"}, "(?i)unicode"),
        ({"text": "very " * 600}, "limit is 128"),
        ({"target": "Tee"}, "no target"),
        ({"colour": "red"}, "no such setting as colour"),
        ({"kind": "cross"}, "It has: encoder"),
        ({"layer": -1}, "layer must be at least 0"),
        ({"layer": 2}, "0 to 1"),
        ({"head": 4}, "0 to 3"),
        ({"head": 0, "view": {"measure": "rollout"}}, "no head 0"),
        ({"view": {"measure": "logits"}}, "view.measure must be one of"),
        ({"intervention": []}, "intervention cannot have"),
        ({"intervention": {"gain": 2}}, "no such setting as intervention.gain"),
        ({"intervention": {"temperature": 0}}, "0.01 to 100"),
        ({"intervention": {"temperature": float("inf")}}, "temperature"),
        ({"intervention": {"heads_off": [{"kind": "encoder"}]}}, "heads_off.0.layer is missing"),
        ({"intervention": {"heads_off": [{"kind": "encoder", "layer": 0.5}]}}, "layer must be a whole number"),
        ({"intervention": {"hidden": [{"stack": "encoder", "position": -1}]}}, "range is 0 to"),
        ({"intervention": {"blocked": [{}] * (MAX_EDITS + 1)}}, "limit is 20,000"),
    ],
)
def test_a_bad_scene_gets_a_message(host, fields, message):
    reply = host.answer(explore.one_head, SCENE | fields)
    assert list(reply) == ["error"]
    assert re.search(message, reply["error"]), reply


@pytest.mark.parametrize("asked", [None, [], "tea"])
def test_what_is_no_request_at_all_gets_a_message(host, asked):
    assert host.answer(explore.one_head, asked) == {"error": say("error.request")}


def test_a_model_is_never_loaded_from_a_path(host, tiny_classifying, tmp_path, monkeypatch):
    save_checkpoint(tmp_path / "mine", tiny_classifying.model, tiny_classifying.tokenizer)
    monkeypatch.chdir(tmp_path)
    for handler, request in ((explore.every_head, SCENE), (explore.roles, {})):
        assert "Choose from" in host.answer(handler, request | {"model": "./mine"})["error"]


def test_the_browser_is_told_each_models_real_sizes(host, received):
    layers = {"encoder": 2, "decoder": 2, "cross": 2}
    assert [(each["id"], each["layers"], each["heads"]) for each in received(settings(host))["models"]] == [
        ("translator", layers, dict.fromkeys(layers, 4)),
        ("classifier", {"encoder": 2}, {"encoder": 4}),
    ]
