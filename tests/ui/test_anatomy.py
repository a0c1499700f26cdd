from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from attention_lab.locales import messages
from attention_lab.model import positional_encoding
from attention_lab.ui.tabs.anatomy import diagram as anatomy
from attention_lab.ui.tabs.anatomy.blocks import BLOCKS, source_lines

ROOT = Path(__file__).parents[2]
# 7 source tokens, and 3 rows in the decoder.
TRANSLATE = {"model": "translator", "text": "I like tea", "target": "cat dog", "layer": 1, "head": 2}
CLASSIFY = TRANSLATE | {"model": "classifier", "target": None}
ATTENTION = ["project", "split", "scores", "mask", "softmax", "mix", "concat", "attention_residual", "attention_norm"]
STACK = ["tokens", "embedding", "positions", *ATTENTION, "feed", "feed_residual", "feed_norm"]


def normed(x, norm):
    standard = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-5)
    return standard * norm.weight.numpy() + norm.bias.numpy()


def through(x, linear):
    return x @ linear.weight.numpy().T + linear.bias.numpy()


@pytest.mark.parametrize(
    ("scene", "kind", "queries", "keys"),
    [
        (CLASSIFY, "encoder", 7, 7),
        (TRANSLATE, "encoder", 7, 7),
        (TRANSLATE, "decoder", 3, 3),
        (TRANSLATE, "cross", 3, 7),
    ],
)
def test_each_block_has_its_real_shape_and_follows_from_the_one_before(ask, host, scene, kind, queries, keys):
    blocks = ATTENTION if kind == "cross" else STACK
    tensors = {t["name"]: t for name in blocks for t in ask(anatomy.block, **scene, kind=kind, block=name)["tensors"]}
    shapes = {
        "tokens": [1, queries],
        "positions": [queries, 32],
        "hidden": [1, queries, 48],
        "mask": [queries, keys] if kind == "decoder" else [1, 1, 1, keys],
        **{name: [1, keys, 32] for name in "KV"},
        **{name: [1, 4, keys, 8] for name in "kv"},
        **{name: [1, 4, queries, 8] for name in ["q", "heads"]},
        **{name: [1, 4, queries, keys] for name in ["scores", "weights"]},
    }
    seen = {name: tensor.get("values", tensor.get("flags", tensor.get("ids"))) for name, tensor in tensors.items()}
    for name, tensor in tensors.items():
        assert tensor["shape"] == shapes.get(name, [1, queries, 32]), name
        assert len(tensor["rows"]["groups"]) == len(seen[name]), name
        assert f"tensor.{name}" in messages()

    model = host.model(scene["model"]).model
    layer = (model.encoder if kind == "encoder" else model.decoder).layers[1]
    heads, after = (
        (layer.cross_attention, layer.after_cross) if kind == "cross" else (layer.self_attention, layer.after_self)
    )
    powers = np.exp(seen["scores"].astype(float)) * seen["mask"]
    expected = {
        **{name: seen[name.upper()][:, 16:24] for name in "qkv"},
        "Q": through(seen["attention_residual"] - seen["attended"], heads.w_q),
        "scores": seen["q"] @ seen["k"].T / 8**0.5,
        "weights": powers / powers.sum(axis=1, keepdims=True),
        "heads": seen["weights"] @ seen["v"],
        "attended": through(seen["concat"], heads.w_o),
        "attention_norm": normed(seen["attention_residual"], after.norm),
    }
    if kind != "cross":
        expected |= {
            "embedding": model.embedding.table.weight[seen["tokens"]] * 32**0.5,
            "positioned": seen["embedding"] + positional_encoding(queries, 32).numpy(),
            "hidden": np.maximum(through(seen["feed_residual"] - seen["fed"], layer.feed_forward.w_1), 0),
            "fed": through(seen["hidden"], layer.feed_forward.w_2),
            "feed_norm": normed(seen["feed_residual"], layer.after_feed.norm),
        }
    for name, values in expected.items():
        assert_allclose(seen[name], values, atol=1e-4, err_msg=name)
    assert_allclose(seen["concat"][:, 16:24], seen["heads"])


def test_the_next_tokens_shown_are_each_steps_likeliest_with_their_real_probabilities(ask, tiny_translating):
    shown, logits = ask(anatomy.block, **TRANSLATE, kind="decoder", block="next_token")["tensors"]
    assert logits["shape"] == [1, 3, len(tiny_translating.tokenizer)]
    for row, step in zip(shown["values"], tiny_translating.run("I like tea", target="cat dog").steps, strict=True):
        for column, (label, probability) in zip(np.argsort(-row)[:2], step.candidates, strict=False):
            assert shown["columns"]["groups"][column]["label"] == label
            assert row[column] == pytest.approx(probability, rel=1e-4)


def test_the_labels_shown_have_the_models_logits(ask, tiny_classifying):
    shown, logits = ask(anatomy.block, **CLASSIFY, block="label")["tensors"]
    expected = tiny_classifying.model(torch.tensor([tiny_classifying.tokenizer.encode("I like tea")]))
    assert [group["label"] for group in shown["columns"]["groups"]] == ["negative", "positive"]
    assert_allclose(logits["values"], expected, atol=1e-6)
    assert_allclose(shown["values"], expected.softmax(dim=1), atol=1e-6)


@pytest.mark.parametrize("name", BLOCKS)
def test_a_blocks_lines_are_those_of_the_file_and_some_are_lit(name):
    excerpts = source_lines(BLOCKS[name])
    for excerpt in excerpts:
        lines = (ROOT / excerpt["file"]).read_text(encoding="utf-8").splitlines()[excerpt["first"] - 1 :]
        assert [text.strip() for text, _ in excerpt["lines"]] == [x.strip() for x in lines[: len(excerpt["lines"])]]
    assert any(lit for _, lit in excerpts[0]["lines"])
    assert "\\" not in "".join(ElementTree.fromstring(anatomy.convert(BLOCKS[name].formula)).itertext())
    assert f"block.{name}.title" in messages()


@pytest.mark.parametrize(
    "scene",
    [
        CLASSIFY | {"block": "softplus"},
        CLASSIFY | {"block": "next_token"},
        CLASSIFY | {"block": "scores", "head": 4},
        TRANSLATE | {"block": "label"},
        TRANSLATE | {"block": "feed", "kind": "cross"},
    ],
)
def test_a_block_that_the_model_lacks_gets_a_message(host, scene):
    assert "error" in host.answer(anatomy.block, scene)
