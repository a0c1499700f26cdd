import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import attention_lab as lab
from attention_lab.ui.serving.examples import built_in_examples, stored_examples
from attention_lab.ui.serving.host import Host
from attention_lab.ui.tabs import masks

# 4 tokens, beside 7.
SCENE = {"model": "classifier", "text": "cat dog", "neighbour": "I like tea", "window": 1}
DECODER = SCENE | {"model": "translator", "kind": "decoder", "text": "I like tea."}
ALL = np.ones((4, 4), dtype=bool)
ENCODER_MASKS = {
    "none": ALL,
    "causal": np.tril(ALL),
    "window": np.triu(np.tril(ALL, 1), -1),
    "padding": np.tile(np.arange(7) < 4, (7, 1)),
    "leak": np.ones((7, 7), dtype=bool),
}


@pytest.mark.parametrize("choice", ENCODER_MASKS)
def test_scores_under_the_mask_give_the_weights(ask, choice):
    data = ask(masks.one_mask, **SCENE, choice=choice, layer=1, head=2)
    assert_array_equal(data["weights"]["mask"], ENCODER_MASKS[choice])
    powers = np.exp(data["scores"]["values"]) * ENCODER_MASKS[choice]
    assert_allclose(data["weights"]["values"], powers / powers.sum(axis=1, keepdims=True), atol=1e-6)


def test_each_card_has_its_mask_and_only_padding_leaves_the_answer_alone(ask):
    cards = ask(masks.every_mask, **SCENE)
    for choice, card in cards.items():
        assert_array_equal(card["mask"], ENCODER_MASKS[choice])
    alone = pytest.approx(cards["none"]["p"], abs=1e-6)
    assert [choice for choice, card in cards.items() if card["p"] == alone] == ["none", "padding"]


def test_a_decoder_window_stays_causal_and_no_mask_is_teacher_forced(ask):
    cards = ask(masks.every_mask, **DECODER)
    everything = cards["none"]["mask"]
    assert everything.all() and [choice for choice, card in cards.items() if card["forced"]] == ["none"]
    assert_array_equal(cards["causal"]["mask"], np.tril(everything))
    assert_array_equal(cards["window"]["mask"], np.triu(np.tril(everything), -1))


def test_the_leak_is_the_share_of_real_tokens_attention_on_padding(ask):
    def shown(choice, layer=0):
        return ask(masks.one_mask, **SCENE, choice=choice, layer=layer)

    on_padding = np.mean([shown("leak", layer)["weights"]["values"][:4, 4:].sum(axis=1) for layer in range(2)])
    assert shown("leak")["batch"]["leak"] == pytest.approx(on_padding, abs=1e-6)
    assert shown("padding")["batch"]["leak"] == 0 and shown("causal")["batch"] is None


def test_an_edit_on_padding_reaches_only_the_cards_that_have_padding(ask):
    cells = [{"kind": "encoder", "query": query, "key": key} for query, key in ((0, 1), (0, 5), (5, 0))]
    edits = {"blocked": cells, "hidden": [{"stack": "encoder", "position": 6}]}
    cards = ask(masks.every_mask, **SCENE, choice="padding", intervention=edits)
    assert cards["none"]["mask"].all()
    assert (~cards["leak"]["mask"]).sum() == 3 + 7


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        (DECODER | {"choice": "padding"}, "causal, window, none"),
        (SCENE | {"kind": "decoder"}, "It has: encoder"),
        (SCENE | {"choice": "leak", "neighbour": ""}, "second sentence"),
    ],
)
def test_a_mask_that_cannot_be_made_gets_a_message(host, scene, message):
    assert message in host.answer(masks.one_mask, scene)["error"]


@pytest.mark.parametrize("words", [1, 20, 40, 126])
def test_the_example_neighbour_gives_any_sentence_padding_while_there_is_room(ask, words):
    scene = SCENE | {"text": "cat " * words, "neighbour": stored_examples()["neighbour"], "choice": "leak"}
    data = ask(masks.one_mask, **scene)
    first, second = data["batch"]["rows"]
    assert len(first) == words + 2 and len(second) <= 128
    assert (len(second) > len(first)) == (data["batch"]["leak"] > 0) == (words < 126)
    assert data["weights"]["mask"].shape[1] == max(len(first), len(second))


def test_a_neighbour_that_was_typed_stays_as_it_is(ask):
    batch = ask(masks.one_mask, **SCENE | {"text": "cat " * 20, "choice": "leak"})["batch"]
    assert [len(row) for row in batch["rows"]] == [22, 7] and not batch["repeated"]


@pytest.mark.parametrize("name", ["translator-2", "classifier"])
def test_on_the_sentence_that_the_tab_opens_on_the_masks_change_the_answer(name):
    model = lab.load(name, device="cpu")
    examples = built_in_examples(model.can)
    scene = masks.MaskScene(model=name, text=examples["masked"], neighbour=examples["neighbour"])
    cards = masks.every_mask(Host({name: model}), scene)
    changed = {choice for choice, card in cards.items() if card["output"] != cards["none"]["output"]}
    assert changed - {"leak"} == {"causal", "window"} and ("leak" in changed or name == "classifier")
