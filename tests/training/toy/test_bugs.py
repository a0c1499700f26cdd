"""Each bug has its symptom: in an untrained model, and in the recorded run that the page shows."""

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy

from attention_lab.model import PAD, listening
from attention_lab.runners.recording import Recorder
from attention_lab.training.replay import unpack_half
from attention_lab.training.toy.learning import RECIPE, ToyRun
from attention_lab.training.toy.recording import RECORDED, read_recording
from attention_lab.training.toy.tasks import tokens
from attention_lab.training.toy.variants import CONFIG, HEALTHY, VARIANTS, build_toy

SOURCE, TARGET = tokens([(1, 2, 3, 4, 5)]), tokens([(5, 4, 3, 2, 1)])
LEAKING = {"split", "merge", "no_causal_mask", "norm_axis"}


@pytest.fixture
def untested(monkeypatch):
    """Writing 200 sequences for each frame is most of what a short run costs."""
    monkeypatch.setattr(ToyRun, "accuracy", lambda run: 0.0)


def toy(variant):
    torch.manual_seed(0)
    return build_toy(variant)


def first_weights(variant):
    with listening(recorder := Recorder()):
        toy(variant)(SOURCE, TARGET)
    return recorder.seen["encoder", 0, "weights"][0].detach()


def last(variant, task="reverse"):
    return read_recording(task, variant)["frames"][-1]


@pytest.mark.parametrize("variant", [HEALTHY, *VARIANTS])
def test_only_four_bugs_let_a_later_token_change_an_earlier_prediction(variant):
    first, second = (toy(variant)(SOURCE, target)[:, :3] for target in (TARGET, tokens([(5, 4, 9, 9, 9)])))
    assert torch.allclose(first, second, atol=1e-5) == (variant not in LEAKING)


@pytest.mark.parametrize("variant", sorted(LEAKING))
def test_with_a_leak_the_loss_falls_and_writing_fails(variant):
    assert last(variant)["loss"] < 0.01 and last(variant)["accuracy"] < 0.05


def test_a_mask_on_the_wrong_axis_lets_real_tokens_read_padding():
    padding = SOURCE[0] == PAD
    assert first_weights("mask_axis")[:, ~padding][..., padding].min() > 0
    assert not first_weights("mask_axis")[:, padding].any() and not first_weights(HEALTHY)[..., padding].any()


def test_without_positions_the_order_of_the_source_is_lost():
    for variant in ("no_positions", HEALTHY):
        first, second = (toy(variant)(source, TARGET) for source in (SOURCE, tokens([(3, 1, 5, 2, 4)])))
        assert torch.allclose(first, second, atol=1e-5) == (variant == "no_positions")
    assert last("no_positions")["accuracy"] < 0.1


def test_layers_in_a_plain_list_are_never_trained(untested):
    run = ToyRun("reverse", "plain_list")
    before = run.toy.decoder.layers[0].feed_forward.w_1.weight.clone()
    run.advance()
    assert torch.equal(run.toy.decoder.layers[0].feed_forward.w_1.weight, before)
    assert [name for name, _ in run.toy.named_parameters()] == ["embedding.table.weight"]
    assert last("plain_list")["loss"] > 1


@pytest.mark.parametrize(("variant", "power"), [("d_model_scale", CONFIG.n_heads**-0.5), ("no_scale", CONFIG.d_k**0.5)])
def test_a_wrong_scale_softens_or_sharpens_every_row_by_just_that_much(variant, power):
    expected = first_weights(HEALTHY).double() ** power
    np.testing.assert_allclose(first_weights(variant), expected / expected.sum(dim=-1, keepdim=True), atol=1e-5)


def test_projections_that_are_never_applied_get_no_gradient():
    model = toy("no_projections")
    cross_entropy(model(SOURCE, TARGET).mT, TARGET).backward()
    idle = {name.split(".")[-2] for name, parameter in model.named_parameters() if parameter.grad is None}
    assert idle == {"w_q", "w_k", "w_v"}


def test_pre_norm_is_pytorchs_norm_first():
    model = toy("pre_norm")
    x = model.embedding(SOURCE)
    for ours in model.encoder.layers:
        theirs = torch.nn.TransformerEncoderLayer(32, 2, 64, 0, batch_first=True, norm_first=True)
        heads = ours.self_attention
        theirs.self_attn.in_proj_weight.data = torch.cat([heads.w_q.weight, heads.w_k.weight, heads.w_v.weight])
        theirs.self_attn.out_proj, theirs.linear1, theirs.linear2 = heads.w_o, *ours.feed_forward.children()
        x = theirs(x, src_key_padding_mask=SOURCE == PAD)
    torch.testing.assert_close(model.encode(SOURCE), model.encoder.norm(x), atol=1e-5, rtol=0)


@pytest.mark.parametrize("variant", ["mask_axis", "d_model_scale", "no_scale", "no_projections", "pre_norm"])
def test_these_hardly_hurt_at_this_size(variant):
    assert last(variant)["accuracy"] >= 0.97


@pytest.mark.parametrize(("task", "order"), [("copy", range(1, 8)), ("reverse", range(7, 0, -1))])
def test_the_diagonal_emerges(task, order):
    frames = read_recording(task)["frames"]
    before, after = (unpack_half(frames[at]["weights"]["cross"])[1].mean(axis=0)[:7].argmax(-1) for at in (0, -1))
    assert before.tolist() != after.tolist() == list(order)


def assert_as_recorded(run, frame, tolerance):
    assert (run.frames[-1].step, run.frames[-1].loss) == pytest.approx((frame["step"], frame["loss"]), abs=tolerance)
    maps = run.look(run.frames[-1]).maps
    np.testing.assert_allclose(maps["cross"], unpack_half(frame["weights"]["cross"]), atol=2e-3 + tolerance)


@pytest.mark.parametrize(("task", "variant"), RECORDED)
def test_each_recording_starts_from_todays_model(untested, task, variant):
    assert_as_recorded(ToyRun(task, variant), read_recording(task, variant)["frames"][0], 1e-4)


@pytest.mark.parametrize(
    ("task", "variant"),
    [pytest.param(*each, marks=() if each == ("reverse", HEALTHY) else pytest.mark.full) for each in RECORDED],
)
def test_each_recording_learns_as_todays_training_does(untested, task, variant):
    """Only to the first frame: later on, rounding alone makes two machines' runs drift apart."""
    run = ToyRun(task, variant)
    run.advance()
    assert_as_recorded(run, read_recording(task, variant)["frames"][1], 0.01)


def test_a_toy_that_does_not_learn_is_told_from_its_recording(untested, monkeypatch):
    monkeypatch.setattr(type(RECIPE), "rate_at", lambda recipe, step: 0.0)
    run = ToyRun("reverse")
    run.advance()
    with pytest.raises(AssertionError):
        assert_as_recorded(run, read_recording("reverse")["frames"][1], 0.01)
