"""The story's numbers against the model's own matrices, and a GPT's or a BERT's design against its configuration."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import attention_lab as lab
from attention_lab.locales import say
from attention_lab.ui.serving.host import Host
from attention_lab.ui.tabs.anatomy.story import story
from attention_lab.ui.tabs.anatomy.structure import structure


@pytest.mark.parametrize("layer", [0, 1])
@pytest.mark.parametrize("kind", ["encoder", "decoder", "cross"])
def test_the_vectors_shown_times_the_matrices_shown_give_the_queries_keys_and_values(ask, host, kind, layer):
    found = ask(story, model="translator", text="I like tea", kind=kind, layer=layer, head=2)
    module = host.model("translator").module
    block = (module.encoder if kind == "encoder" else module.decoder).layers[layer]
    heads = block.cross_attention if kind == "cross" else block.self_attention
    for name, corner in zip("qkv", found["corners"], strict=True):
        linear = getattr(heads, f"w_{name}")
        matrix, bias = linear.weight.numpy()[16:24].T, linear.bias.numpy()[16:24]
        inputs = found["key_inputs" if kind == "cross" and name != "q" else "query_inputs"]
        assert_allclose(found[name], inputs @ matrix + bias, atol=1e-4)
        assert_allclose(corner, matrix[:8, :12])
    powers = np.exp(found["q"].astype(float) @ found["k"].T / 8**0.5) * found["mask"]
    assert_allclose(found["weights"], powers / powers.sum(axis=1, keepdims=True), atol=1e-5)
    assert_allclose(found["output"], found["weights"] @ found["v"], atol=1e-5)


@pytest.mark.parametrize("fields", [{"text": " "}, {"head": 9}, {"model": "classifier", "kind": "cross"}])
def test_a_head_that_cannot_be_told_of_gets_a_message(host, fields):
    assert host.answer(story, {"model": "translator", "text": "I like tea"} | fields)["error"]


@pytest.mark.parametrize(
    ("architecture", "expected"),
    [
        ("GPT2LMHeadModel", ("decoder", True, "layer_norm", False, "learned", 4, 6, 96)),
        ("LlamaForCausalLM", ("decoder", True, "rms_norm", True, "rotary", 2, 6, 32)),
        ("BertForMaskedLM", ("encoder", False, "layer_norm", False, "learned", 4, 6, 32)),
    ],
)
def test_a_design_is_read_from_the_running_model(tiny_hub, architecture, expected):
    model = lab.load(str(tiny_hub(architecture)))
    found = Host({"it": model}).answer(structure, {"model": "it", "text": "a cat on a mat", "layer": 7})["data"]
    names = "stacks", "pre_norm", "norm", "gated", "positions", "key_heads", "d_k", "d_ff"
    assert tuple(found["design"][name] for name in names) == expected
    assert "128" in Host({"it": model}).answer(structure, {"model": "it", "text": "a " * 130})["error"]
    length = len(model.run("a cat on a mat").source)
    assert found["layer"] == 1 and {tuple(part["shape"]) for part in found["parts"][1:-1]} == {(1, length, 24)}


def test_a_model_with_two_stacks_is_refused(host):
    assert host.answer(structure, {"model": "translator", "text": "I like tea"})["error"] == say("structure.unknown")
