"""model/ is what runs, as it is now: with the accelerator and without."""

import copy
import inspect
import sys
import textwrap

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import attention_lab as lab
from attention_lab.model import BOS, greedy_decode, listening
from attention_lab.runners.editing import Editor
from attention_lab.runners.own.runner import Runner
from attention_lab.runners.recording import Recorder

TEXTS = ["I like tea.", "A cat runs to the door.", "tea", "Кіт 2020"]


def fresh(runner, accelerate=False):
    return Runner(copy.deepcopy(runner.model), runner.tokenizer, accelerate)


@pytest.fixture(scope="module", params=["learned", "never ends", "bundled"])
def model(request, tiny_translating, tiny_translator, tiny_tokenizer):
    if request.param == "bundled":
        found = lab.load("translator", "cpu", accelerate=True)
    else:
        module = tiny_translating.model if request.param == "learned" else tiny_translator
        found = Runner(copy.deepcopy(module), tiny_tokenizer, accelerate=True)
    assert found.accelerated
    return found


def plain(model, text):
    """model/ alone: its tokens, each step's probabilities and the weights."""
    source = torch.tensor([model.tokenizer.encode(text)])
    (tokens,) = greedy_decode(model.model, source)
    with listening(recorder := Recorder()):
        probabilities = model.model(source, torch.tensor([[BOS, *tokens[:-1]]]))[0].softmax(dim=-1)
    weights = {
        k: torch.cat([recorder.seen[k, n, "weights"] for n in range(size[0])]) for k, size in model.sizes.items()
    }
    return tuple(tokens), probabilities, weights


def test_a_batch_gives_each_sentence_what_the_plain_model_gives_it_alone(model):
    for text, run in zip(TEXTS, model.run_many(TEXTS), strict=True):
        tokens, probabilities, weights = plain(model, text)
        assert run.task.answer == tokens
        assert_close(torch.tensor([s.probability for s in run.steps]), probabilities.amax(dim=-1), atol=5e-5, rtol=0)
        for kind, attention in run.attention.items():
            np.testing.assert_allclose(attention.weights, weights[kind], atol=5e-5)


def test_an_edited_answer_is_what_the_plain_model_writes(model):
    run = model.run(TEXTS[0])
    for head in (lab.Head("encoder", 0, 1), lab.Head("cross", 1), lab.Head("decoder", 0)):
        with listening(Editor(edits := lab.Intervention(heads_off=[head]))):
            (tokens,) = greedy_decode(model.module, torch.tensor([run.source.ids]))
        assert model.edit(run, edits).output == model.tokenizer.decode(tokens)


@pytest.mark.parametrize("target", [None, "Ich habe den Hund gesehen" + " und den Hund gesehen" * 9])
def test_an_edited_answer_with_a_head_start_is_the_plain_loops(bundled, target):
    quick = lab.load("translator-2", "cpu", accelerate=True)
    edits = [lab.Intervention(hidden=[lab.Key("encoder", at)]) for at in range(8)] + [
        lab.Intervention(positions_off=["decoder"]),
        lab.Intervention(hidden=[lab.Key("decoder", 1)]),
        lab.Intervention(masks=[lab.Mask("decoder", "none")], hidden=[lab.Key("encoder", 5)]),
        lab.Intervention(heads_off=[lab.Head("cross", 2)], mean_ablation=True),
        lab.Intervention(patches=[lab.Patch("cross", 2, 2, "I have seen the man.")]),
    ]
    ours, theirs = (
        [each.run("I have seen the dog.", edit, target=target) for edit in edits] for each in (quick, bundled)
    )
    assert [(run.output, run.notices) for run in ours] == [(run.output, run.notices) for run in theirs]
    assert len({run.output for run in ours}) >= 5


def test_changing_a_runs_arrays_leaves_nothing_stale(model):
    model.run("tea").attention["cross"].weights[:] = 0
    assert model.run("tea").attention["cross"].weights.any()


def test_a_weight_changed_in_place_reaches_the_accelerator():
    model = lab.load("classifier", "cpu", accelerate=True)
    before = model.run("good film")
    model.model.output.weight.neg_()
    model.model.output.bias.neg_()
    assert model.accelerated and model.run("good film").output != before.output


def test_a_fused_optimisers_step_reaches_the_accelerator():
    model = lab.load("translator-2", "cpu", accelerate=True)
    before, module = model.run(TEXTS[0]), model.model.requires_grad_(True).train()
    optimiser = torch.optim.AdamW(module.parameters(), 0.01, fused=True)
    module(torch.tensor([before.source.ids]), torch.tensor([before.target.ids])).square().mean().backward()
    optimiser.step()
    after = model.run(TEXTS[0])
    assert module.training and after.output != before.output
    assert_close(torch.tensor([s.probability for s in after.steps]), plain(model, TEXTS[0])[1].amax(dim=-1).detach())


@pytest.mark.parametrize("accelerate", [False, True])
def test_bfloat16_autocast_and_another_default_device_are_no_obstacle(accelerate):
    with torch.device("meta"):
        model = lab.load("translator-2", "cpu", accelerate=accelerate)
        edits = lab.Intervention(hidden=[lab.Key("encoder", 3)], heads_off=[lab.Head("cross", 0, 0)])
        assert model.run("I have seen the dog.", edits, details=True).output == "Ich habe den Hund."
    with torch.autocast("cpu", torch.bfloat16):
        assert model.run("I have seen the dog.").output == "Ich habe den Hund gesehen."
    model.model.to(torch.bfloat16)
    run = model.run("I have seen the dog.", details=True, states=True)
    assert (run.output, run.attention["cross"].weights.dtype) == ("Ich habe den Hund gesehen.", np.float32)


def test_a_model_in_training_is_shown_without_dropout_and_stays_in_training(tiny_translating):
    model = fresh(tiny_translating)
    for module in model.model.train().modules():
        module.p = 0.5
    state = torch.get_rng_state()
    assert model.run(TEXTS[0]).steps == tiny_translating.run(TEXTS[0]).steps
    assert all(module.training for module in model.model.modules()) and state.equal(torch.get_rng_state())


@pytest.mark.parametrize("accelerate", [False, True])
def test_a_hook_fires_on_every_run_and_can_change_the_answer(tiny_translating, accelerate):
    model, calls = fresh(tiny_translating, accelerate), []
    before = model.run(TEXTS[0])
    hooks = [
        layer.cross_attention.register_forward_hook(lambda *call: calls.append(1) or 0 * call[2])
        for layer in model.model.decoder.layers
    ]
    first, second = (model.run(text).steps[0] for text in TEXTS[:2])
    assert calls and first == second != before.steps[0]
    for hook in hooks:
        hook.remove()
    assert model.run(TEXTS[0]).steps[0].probability == pytest.approx(before.steps[0].probability, abs=1e-5)


@pytest.mark.parametrize("accelerate", [False, True])
def test_weights_zeroed_behind_pytorchs_back_show(tiny_translating, accelerate):
    model = fresh(tiny_translating, accelerate)
    before = [model.run(text).output for text in TEXTS[:2]]
    for layer in model.model.decoder.layers:
        layer.cross_attention.w_o.weight.data.zero_()
    after = model.run_many(TEXTS[:2])
    assert [run.output for run in after] != before
    assert after[0].steps[0] == after[1].steps[0]


def rewrite(monkeypatch, name, old, new):
    """As if a student had changed that line of model/. `name` is "file.function" or "file.Class.method"."""
    file, *path, last = name.split(".")
    module = sys.modules[f"attention_lab.model.{file}"]
    original = getattr(getattr(module, path[0]) if path else module, last)
    source, names = textwrap.dedent(inspect.getsource(original)), dict(vars(module))
    assert old in source
    exec(source.replace(old, new), names)
    users = [each for key, each in list(sys.modules.items()) if key.startswith("attention_lab.")]
    for owner in [getattr(module, path[0])] if path else [each for each in users if vars(each).get(last) is original]:
        monkeypatch.setattr(owner, last, names[last])


@pytest.fixture(scope="module")
def bundled():
    return lab.load("translator-2", "cpu")


CHANGES = [
    ("layers.DecoderLayer.forward", "after_cross(x, attended", "after_cross(x, 0 * attended"),
    ("layers.AddAndNorm.forward", "x + self", "self"),
    ("layers.FeedForward.forward", ".relu()", ".tanh()"),
    ("attention.attention", " / sqrt_d_k", ""),
    ("masks.causal_mask", ".tril()", ".tril(1)"),
    ("embedding.Embedding.forward", "words + positions", "words"),
    ("embedding.Embedding.forward", "self.table(ids)", "self.table(torch.where(ids == TEA, ids + 1, ids))"),
    ("transformer.Translator.logits", "x @", "-x @"),
    ("decoding.greedy_decode", ".argmax(dim=-1)", ".topk(2).indices[..., 1]"),
]


@pytest.mark.parametrize("change", CHANGES, ids=lambda change: change[0])
def test_a_change_to_the_model_shows_on_the_fast_path_before_and_after_an_edit(monkeypatch, bundled, change):
    edits = lab.Intervention(heads_off=[lab.Head("encoder", 0, 0)])
    before, (name, old, new) = bundled.run(TEXTS[0], edits), change
    rewrite(monkeypatch, name, old, new.replace("TEA", str(before.source.ids[3])))
    fast = lab.load("translator-2", "cpu", accelerate=True)
    slow, quick = (each.run(TEXTS[0], edits) for each in (bundled, fast))
    assert fast.accelerated
    assert (quick.output, quick.before.output) == (slow.output, slow.before.output)
    chances = [[step.probability for step in run.steps] for run in (quick, slow, before)]
    assert chances[0] == pytest.approx(chances[1], abs=1e-3) and chances[0] != pytest.approx(chances[2], abs=1e-3)


def test_the_divisor_shown_is_the_one_that_a_changed_model_uses(tiny_classifying, monkeypatch):
    rewrite(monkeypatch, "attention.attention", " / sqrt_d_k", " / d_k")
    cell = lab.inside(tiny_classifying.run("tea", details=True), "encoder", 1, 0, 1, 2)
    assert (cell.divisor, cell.divided) == pytest.approx((8, cell.scores[2]), abs=1e-4)


def test_a_missing_operator_drops_the_accelerator_with_its_name(tiny_translating, monkeypatch, caplog):
    if torch.backends.quantized.engine not in ("x86", "fbgemm"):
        pytest.skip("weights are packed only on x86")
    monkeypatch.setattr(torch.ops, "quantized", object())
    model = Runner(copy.deepcopy(tiny_translating.model).half().float(), tiny_translating.tokenizer, accelerate=True)
    assert not model.accelerated and "linear_prepack_fp16" in caplog.text
    assert model.run(TEXTS[0]).output == tiny_translating.run(TEXTS[0]).output


def test_a_change_to_a_mask_shows_in_the_edit_that_applies_it(tiny_classifying, monkeypatch):
    rewrite(monkeypatch, "masks.window_mask", ".triu(-window)", ".triu(0)")
    run = tiny_classifying.run("A dog runs.", lab.Intervention(masks=[lab.Mask("encoder", "window", 1)]))
    assert run.attention["encoder"].mask[0, 0, 2].nonzero()[0].tolist() == [2, 3]
