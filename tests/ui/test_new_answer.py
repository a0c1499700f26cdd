"""Which answer the maps follow after an edit, the words that can be hidden, and a GPT's first token."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import attention_lab as lab
from attention_lab.ui.serving.host import Host
from attention_lab.ui.tabs.handlers import ROUTES

TEXT, RED = "My sister bought a red car yesterday.", {"stack": "encoder", "position": 5}
SCENE = {"model": "translator", "text": TEXT, "kind": "cross", "layer": 2, "head": 1, "view": {"new_answer": True}}


@pytest.fixture(scope="module")
def translator():
    return lab.load("translator", device="cpu", accelerate=True)


@pytest.fixture
def host(translator, request):
    more = {"gpt": request.getfixturevalue("gpt")} if "gpt" in request.fixturenames else {}
    return Host({"translator": translator, **more})


@pytest.fixture
def gpt(tiny_hub):
    return lab.load(tiny_hub("GPT2LMHeadModel"), "cpu")


def text_of(marked):
    return "".join(word for word, _ in marked)


def test_every_view_follows_the_new_translation_when_asked(ask, translator):
    edits, scene = lab.Intervention(hidden=[lab.Key(**RED)]), SCENE | {"intervention": {"hidden": [RED]}}
    old = translator.run(TEXT, edits)
    new = translator.run(TEXT, edits, target=old.output)
    weights, data = new.attention["cross"].weights[2, 1], ask(ROUTES["every_head"], **scene)
    assert len(new.steps) != len(old.steps)
    assert_allclose(data["kinds"]["cross"]["values"][2, 1], weights, atol=1e-6)
    assert_allclose(ask(ROUTES["one_head"], **scene)["head"]["values"], weights, atol=1e-6)
    aligned = ask(ROUTES["alignment"], **scene)["choices"][0]["read"]["target"]["groups"]
    assert "".join(word["label"] for word in aligned) in old.output.replace(" ", "")
    outcome = data["outcome"]
    assert outcome["follows_new"] and not outcome["given"]
    assert (text_of(outcome["before"]), text_of(outcome["after"])) == (old.before.output, old.output)


def test_a_new_answer_whose_text_reads_back_as_other_tokens_is_followed_as_it_was_written(ask, translator):
    text = "The hippopotamus sleeps."
    new = translator.edit(translator.run(text), lab.Intervention(temperature=0.1), along_new=True)
    assert translator.run(text, target=new.output).target.ids != new.target.ids
    scene = SCENE | {"text": text, "intervention": {"temperature": 0.1}}
    data = ask(ROUTES["every_head"], **scene)
    assert data["outcome"]["follows_new"] and data["outcome"]["tokens"]["target"] == new.target.labels
    assert_allclose(ask(ROUTES["one_head"], **scene)["head"]["values"], new.attention["cross"].head(2, 1), atol=1e-4)
    assert ask(ROUTES["lens"], **scene)["read"] == new.target.labels[:-1]
    assert ask(ROUTES["pruning"], **scene)["figure"] != ask(ROUTES["pruning"], **scene | {"view": {}})["figure"]


def test_the_old_rows_stay_if_nothing_changed_or_an_edit_names_a_row_that_the_new_answer_lacks(ask, translator):
    rows = len(translator.run(TEXT).steps)
    last = {"kind": "cross", "query": rows - 1, "key": 0}
    for edits in ({}, {"blocked": [last]}, {"hidden": [RED], "blocked": [last]}):
        outcome = ask(ROUTES["every_head"], **SCENE, intervention=edits)["outcome"]
        assert not outcome["follows_new"] and len(outcome["steps"]) == rows
    assert outcome["before"] != outcome["after"]


def test_the_words_are_those_typed_each_with_all_its_pieces(ask, translator):
    text = "The hippopotamus sleeps."
    words, pieces = (
        ask(ROUTES["every_head"], model="translator", text=text)["outcome"]["words"],
        len(translator.run(text).source),
    )
    assert [word["label"] for word in words["groups"]] == ["The", "hippopotamus", "sleeps", "."]
    assert [piece for word in words["groups"] for piece in word["pieces"]] == list(range(1, pieces - 1))


def test_only_a_gpts_first_token_is_left_out_and_the_rest_is_not_rescaled(ask, gpt):
    view = {"hide_first": True}
    data = ask(ROUTES["every_head"], model="gpt", text="I like tea.", view=view)
    weights = gpt.run("I like tea.").attention["decoder"].weights
    assert_array_equal(data["kinds"]["decoder"]["values"][:, :-1], weights[..., 1:, 1:])
    assert data["outcome"]["words"]["side"] == "target"
    kinds = ask(ROUTES["every_head"], model="translator", text=TEXT, view=view)["kinds"]
    assert all(np.allclose(each["values"].sum(axis=-1), 1, atol=1e-5) for each in kinds.values())
