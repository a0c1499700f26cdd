"""Conversations and long texts on the page's server, against transformers' eager attention."""

import base64
import csv
import io
from threading import Event

import numpy as np
import pytest
import torch
import transformers
from numpy.testing import assert_allclose

import attention_lab as lab
from attention_lab.analysis.sinks import find_sinks
from attention_lab.runners import long_attention
from attention_lab.runs.attention import Attention
from attention_lab.ui.scene import Scene
from attention_lab.ui.serving import kept_runs
from attention_lab.ui.serving.cache import bytes_of
from attention_lab.ui.serving.host import Host, request_class
from attention_lab.ui.tabs import chat, explore, links, saving, sources
from attention_lab.ui.tabs.handlers import ROUTES

FACTS = "The cat saw the dog. I like tea 🍵.\nA cat runs to the door. The film was not good. "
EARLIER = [{"role": "user", "content": " I like tea. I like tea."}, {"role": "assistant", "content": "Good."}]
SHORT = {"model": "chat", "text": FACTS + "\n\nWho runs?", "writing": {"new_tokens": 6}}
SHORT["chat"] = {"system": "Be brief.", "earlier": EARLIER}
LONG = SHORT | {"text": FACTS * 9 + "\n\nWho runs?"}
WAIT = 60


@pytest.fixture(scope="module")
def folder(tiny_hub):
    return tiny_hub("LlamaForCausalLM", "chat")


@pytest.fixture(scope="module")
def model(folder):
    return lab.load(folder, "cpu")


@pytest.fixture
def host(model, tiny_translating):
    return Host({"chat": model, "translator": tiny_translating}, workers=1)


@pytest.fixture(scope="module")
def eager(folder):
    reference = transformers.AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager")

    @torch.no_grad()
    def weights(ids, hidden=()):
        allowed = torch.ones(len(ids), len(ids)).tril().bool()
        allowed[:, list(hidden)] = False
        mask = torch.where(allowed, 0, torch.finfo(torch.float32).min)[None, None]
        return torch.cat(reference(torch.tensor([ids]), attention_mask=mask, output_attentions=True).attentions).numpy()

    return weights


def run_of(host, scene):
    return host.runs.of(Scene(**scene), along_new=True)


def text_of(ask, scene):
    return ask(chat.continuation, **scene)["shown"]["text"]


@pytest.mark.parametrize("scene", [SHORT, LONG], ids=["short", "long"])
@pytest.mark.parametrize("hidden", [[], [30, 31, 32]])
def test_shading_map_and_cell_are_eager_attentions(ask, host, eager, scene, hidden, monkeypatch):
    monkeypatch.setattr(chat, "find_sinks", lambda attention: [1])
    scene = scene | {"intervention": {"hidden": [{"stack": "decoder", "position": at} for at in hidden]}}
    text, run = text_of(ask, scene), run_of(host, scene)
    weights, written = eager(run.target.ids[:-1], hidden), text["written"]
    assert "".join(text["tokens"]).startswith(run.source.text) and text["reply"] == run.output

    def shaded(**own):
        return ask(chat.shading, **scene, **own)

    assert_allclose(shaded()["weights"], weights[:, :, written - 1 :].mean(axis=(0, 1, 2)), atol=1e-5)
    one = shaded(heads={"layer": 1, "head": 2}, span=[written + 1, written + 2], towards=[0, 9])
    assert_allclose(one["weights"], weights[1, 2, written], atol=1e-5)
    assert_allclose(one["heads"], weights[:, :, written, [0, *range(2, 9)]].sum(axis=-1), atol=1e-5)
    assert_allclose(shaded(heads={"layer": 0}, span=[5, 140])["weights"], weights[0, :, 5:140].mean((0, 1)), atol=1e-5)

    whole, unsunk = ask(chat.text_map, **scene, layer=1, head=3), weights[1, 3] * (np.arange(weights.shape[-1]) != 1)
    groups = [group["pieces"] for group in whole["keys"]["groups"]]
    assert "The cat saw the dog." in [group["label"] for group in whole["keys"]["groups"]]
    expected = [[unsunk[np.ix_(rows, keys)].sum() / len(rows) for keys in groups] for rows in groups]
    assert_allclose(whole["values"], expected, atol=1e-5)
    zoomed = ask(chat.text_map, **scene, layer=1, head=3, zoom=[6, 3])
    assert_allclose(zoomed["values"], weights[1, 3][np.ix_(groups[6], groups[3])], atol=1e-5)

    found = ask(chat.text_cell, **scene, layer=1, head=3, key=20)
    cell = found["cell"]
    assert found["sharing"] == [2, 3] and found["listed"][cell["key"]] == 20 and cell["query"] == written - 1
    assert_allclose(cell["weights"], weights[1, 3, written - 1, found["listed"]], atol=1e-5)
    assert sum(cell["powers"]) + found["other_powers"] == pytest.approx(cell["total"], rel=1e-4)


def test_a_short_plain_text_opens_on_its_maps_and_a_longer_one_as_text(ask):
    def shown(text, **view):
        return "text" if "text" in ask(chat.continuation, model="chat", text=text, view=view)["shown"] else "maps"

    assert [shown("the cat"), shown("the cat", as_text=True)] == ["maps", "text"]
    assert [shown(FACTS), shown(FACTS, as_text=False), shown(FACTS * 9, as_text=False)] == ["text", "maps", "text"]


def test_a_link_from_before_shaded_text_opens_on_the_maps():
    def as_text(**scene):
        return links.read_state({"tab": "explore", "scene": {"model": "chat", "text": FACTS} | scene})["scene"]["view"]

    assert as_text()["as_text"] is False and as_text(view={"as_text": None})["as_text"] is None


def test_a_stopped_reply_is_kept_and_a_classmate_still_gets_the_whole(ask, host, model, monkeypatch):
    scene, parts = SHORT | {"writing": {"new_tokens": 30}}, []
    whole = model.run(Scene(**scene).chat.messages(scene["text"]), new_tokens=30)
    stopping = []

    def listen(news):
        parts.append(news.get("part"))
        if news.get("part", {}).get("tokens") == 3 and not stopping:
            stopping.append(host.submit(chat.stop_writing, scene))
            while not host.runs._stops:
                Event().wait(0.01)

    reply = host.submit(chat.continuation, scene, listener=listen).result(WAIT)
    assert stopping[0].result(WAIT)["data"] == {"tokens": 3} and reply["data"]["shown"]["text"]["reply"] == whole.output
    monkeypatch.setattr(model, "prepare", None)
    stopped = text_of(ask, scene | {"writing": {"new_tokens": 3}})
    assert stopped["reply"] == [*filter(None, parts)][2]["reply"] and stopped["labels"] == whole.target.labels[:-27]


def test_a_short_question_is_answered_while_a_long_text_is_being_read(host):
    reading, finish = Event(), Event()
    long = host.submit(chat.continuation, LONG, listener=lambda news: reading.set() or finish.wait(WAIT))
    assert reading.wait(WAIT)
    short = host.submit(chat.continuation, SHORT).result(WAIT)
    assert "data" in short and not long.done()
    finish.set()
    assert "data" in long.result(WAIT)


def test_kept_runs_stay_within_their_bytes(model, monkeypatch):
    size = bytes_of(model.run(LONG["text"]))
    monkeypatch.setattr(kept_runs, "MOST_BYTES", 2.5 * size)
    host = Host({"chat": model})
    for number in range(4):
        assert "data" in host.answer(chat.continuation, {"model": "chat", "text": f"{number} {LONG['text']}"})
    assert size < bytes_of([value for value, _ in host.runs.cache._kept.values()]) <= 2.5 * size


def test_a_click_on_an_edited_text_needs_only_that_run_to_be_kept(model, monkeypatch):
    scene = {"model": "chat", "text": LONG["text"], "intervention": {"temperature": 2}}
    monkeypatch.setattr(kept_runs, "MOST_BYTES", 1.5 * bytes_of(model.run(LONG["text"])))
    host = Host({"chat": model})
    host.answer(chat.continuation, scene)
    monkeypatch.setattr(model, "write", None)
    assert "data" in host.answer(chat.shading, scene)


def test_a_token_that_one_layer_rests_on_is_a_sink_and_one_that_the_last_rows_read_is_not():
    scores = np.where(np.tri(40), np.ones((10, 2, 40, 40)), 0)
    scores[3, :, 7:, 7] = scores[6, :, 30:, 30] = 15
    weights = scores / scores.sum(axis=-1, keepdims=True)
    assert find_sinks(Attention(weights, scores > 0, np.ones((10, 2), bool), None, None)) == [7]


def test_a_text_past_the_limit_is_refused_with_its_count(host, model):
    assert "2100" in host.answer(chat.continuation, {"model": "chat", "text": "x" * 2100})["error"].replace(",", "")


def test_every_view_answers_or_refuses_a_text_whose_weights_are_too_many(host, monkeypatch):
    monkeypatch.setattr(long_attention, "MOST_WEIGHTS", 1_000_000)
    own = {"query": 5, "key": 2, "format": "npz", "giver": "tea", "other": "tea"}
    for name, handler in ROUTES.items():
        if issubclass(asked := request_class(handler), Scene) and name != "stop_writing":
            request = LONG | {"kind": "decoder"} | {field: own[field] for field in own if field in asked.model_fields}
            assert {"data", "error"} & host.answer(handler, request).keys(), name


@pytest.mark.parametrize("scene", [SHORT, {"model": "translator", "text": "  I like  tea and tea."}])
def test_each_source_is_found_where_it_was_typed(ask, scene):
    found = ask(sources.ranked_sources, **scene)
    typed = ["Be brief.", *(each["content"] for each in EARLIER), scene["text"]] if "chat" in scene else [scene["text"]]
    places = [tuple(each["typed"].values()) for each in found["sources"]]
    assert [typed[box][start:end] for box, start, end in places] == [each["text"] for each in found["sources"]]
    assert len(set(places)) == len(places) > 4 and found["by_words"] == ("chat" not in scene)


def test_a_long_run_is_saved_as_what_its_reply_reads(ask, host, eager, tmp_path, monkeypatch):
    monkeypatch.setattr(long_attention, "MOST_WEIGHTS", 1_000_000)
    run = run_of(host, LONG)
    rows = eager(run.target.ids[:-1])[:, :, len(run.source) - 1 :]
    for name in ("run.npz", "run.csv", "run.html"):
        lab.save(run, tmp_path / name)
        assert (tmp_path / name).stat().st_size < 1e6
    saved = np.load(tmp_path / "run.npz")
    assert saved["format_version"] == 2 and saved["reply_rows"][0] == len(run.source) - 1
    assert_allclose(saved["reply_by_head"], rows.mean(axis=2), atol=1e-5)
    assert_allclose(saved["reply_by_row"], rows.mean(axis=(0, 1)), atol=1e-5)
    exported = ask(saving.export_text, **LONG, format="csv", heads={"layer": 1, "head": 0})["content"]
    table = list(csv.reader(io.StringIO(base64.b64decode(exported).decode("utf-8-sig"))))
    assert_allclose(np.array([row[3:] for row in table[1:]], dtype=float), rows[1, 0].T, atol=1e-5)
    assert "<iframe" in run._repr_html_()


def test_a_gpts_last_token_is_said_to_count_even_when_hidden(host):
    def notices(position):
        edits = {"hidden": [{"stack": "decoder", "position": position}]}
        scene = {"model": "chat", "text": "I like tea", "intervention": edits}
        return host.answer(explore.every_head, scene)["data"]["outcome"]["notices"]

    last = len(host.model("chat").run("I like tea").source) - 1
    assert "still_counts" in notices(last) and "still_counts" not in notices(last - 1)
