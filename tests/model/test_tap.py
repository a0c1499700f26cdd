from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest
import torch
from torch.testing import assert_close

from attention_lab.model import PAD, KeyValues, listening


def changing(name, change):
    return listening(lambda site, x: change(x) if site.name == name else x)


def test_watching_changes_nothing(tiny_translator, source, target, recorder):
    with listening(recorder):
        logits = tiny_translator(source, target)
    assert logits.equal(tiny_translator(source, target))
    assert logits.equal(recorder.seen["output", None, "logits"])


@pytest.mark.parametrize("layer", [0, 1])
@pytest.mark.parametrize("kind", ["encoder", "decoder", "cross"])
def test_the_recorded_tensors_give_one_another(tiny_translator, source, target, recorder, kind, layer):
    with listening(recorder):
        tiny_translator(source, target)
    names = ("q", "k", "v", "scores", "mask", "weights", "heads")
    q, k, v, scores, mask, weights, heads = (recorder.seen[kind, layer, name] for name in names)
    assert_close(scores, q @ k.mT / 8**0.5)
    assert_close(weights, scores.masked_fill(~mask, -torch.inf).softmax(dim=-1))
    assert_close(heads, weights @ v)


def test_the_recorded_cross_weights_of_each_layer_match_pytorch(tiny_translator, source, target, recorder, oracle):
    with listening(recorder):
        tiny_translator(source, target)
    memory = recorder.seen["encoder", 1, "feed_norm"]
    for index, layer in enumerate(tiny_translator.decoder.layers):
        x = recorder.seen["decoder", index, "attention_norm"]
        _, expected = oracle(layer.cross_attention, x, memory, memory, source == PAD, average_attn_weights=False)
        assert_close(recorder.seen["cross", index, "weights"], expected)


def test_a_closed_gate_equals_cutting_that_head_out_of_w_o(tiny_classifier, source):
    cut = deepcopy(tiny_classifier).requires_grad_(False)
    for layer in cut.encoder.layers:
        layer.self_attention.w_o.weight[:, 8:16] = 0
    with changing("heads", lambda heads: heads * torch.tensor([1, 0, 1, 1])[:, None, None]):
        gated = tiny_classifier(source)
    assert_close(gated, cut(source))
    assert not torch.allclose(gated, tiny_classifier(source))


def test_without_positions_word_order_is_lost(tiny_classifier):
    orders = torch.tensor([[2, 270, 280, 290, 3], [2, 290, 280, 270, 3]])
    with changing("positions", torch.zeros_like):
        assert_close(*tiny_classifier(orders))
    assert not torch.allclose(*tiny_classifier(orders), atol=1e-3)


@pytest.mark.parametrize("change", [("mask", torch.zeros_like), ("divisor", lambda _: torch.inf)])
def test_a_listener_can_replace_the_mask_and_the_divisor(tiny_classifier, source, change):
    with changing(*change):
        changed = tiny_classifier(source)
    assert changed.isfinite().all()
    assert not torch.allclose(changed, tiny_classifier(source))


def test_a_listener_hears_its_own_thread_only_and_inner_listeners_go_first(tiny_classifier, source, recorder):
    with listening(recorder), ThreadPoolExecutor(1) as pool:
        pool.submit(tiny_classifier, source).result()
        assert not recorder.seen
        with changing("logits", torch.zeros_like):
            tiny_classifier(source)
    assert not recorder.seen["output", None, "logits"].any()


def test_whatever_a_listener_hands_on_is_what_the_model_goes_on_with(tiny_translator, source, target, recorder):
    with listening(recorder):
        logits = tiny_translator(source, target)
    for name in {name for _, _, name in recorder.seen} - {"divisor"}:
        with changing(name, lambda tensor: tensor.flip(-1)):
            assert not torch.allclose(tiny_translator(source, target), logits), name


def test_the_encoder_makes_no_cache(tiny_classifier, source, monkeypatch):
    expected = tiny_classifier(source)
    monkeypatch.delattr(KeyValues, "append")
    assert tiny_classifier(source).equal(expected)
