import re
import threading
from contextlib import closing
from dataclasses import replace
from itertools import islice

import pytest
import torch
from torch.testing import assert_close

from attention_lab.model import (
    BOS,
    EOS,
    CheckpointError,
    Config,
    InputError,
    Tokenizer,
    build,
    greedy_decode,
    load_checkpoint,
    pad_batch,
)
from attention_lab.training.data.batches import Example
from attention_lab.training.folder import STATE
from attention_lab.training.learners.learner import Learner
from attention_lab.training.loop import train
from attention_lab.training.resuming import STATE_VERSION
from attention_lab.training.settings import Recipe, has_bfloat16

CONFIG = Config(vocab_size=10, d_model=16, n_heads=2, d_ff=32, encoder_layers=1, decoder_layers=1)
RECIPE = Recipe(steps=8, batch_tokens=128, rate=0.02, warm_up=2, save_every=3, label_smoothing=0.0, precision="float32")


def new_model(seed=0, **changes):
    torch.manual_seed(seed)
    return build(replace(CONFIG, **changes))


def swapping(rng):
    """Two steps' worth of a toy task: write two tokens in the other order."""
    pairs = [rng.choices(range(4, 8), k=2) for _ in range(32)]
    return [Example([BOS, a, b, EOS], [BOS, b, a, EOS]) for a, b in pairs]


@pytest.fixture
def run(tiny_tokenizer, tmp_path):
    def run(model, recipe=RECIPE, folder=tmp_path, stop_after=None, tokenizer=tiny_tokenizer, epoch=swapping):
        with closing(train(Learner(model, tokenizer), epoch, recipe, folder)) as steps:
            return [(progress.step, progress.loss) for progress in islice(steps, stop_after)]

    return run


@pytest.fixture
def state(run, tmp_path):
    run(new_model(), replace(RECIPE, steps=1))
    return tmp_path / STATE


def naming(path, cause):
    return pytest.raises(CheckpointError, match=f"{re.escape(str(path))}.*{cause}")


def test_the_rate_rises_holds_and_falls_without_reaching_zero():
    recipe = Recipe(steps=10, rate=1.0, warm_up=2, decay_share=0.5)
    assert [recipe.rate_at(step) for step in range(10)] == pytest.approx([0.5, 1, 1, 1, 1, 1, 0.8, 0.6, 0.4, 0.2])


@pytest.mark.parametrize(("optimiser", "rate"), [("muon", 0.03), ("adamw", 0.02)])
def test_a_translator_learns_a_toy_task_and_is_saved_at_the_last_step(run, tmp_path, optimiser, rate):
    recipe = replace(RECIPE, steps=80, batch_tokens=1024, optimiser=optimiser, rate=rate, save_every=1000)
    losses = run(new_model(), recipe)
    assert losses[-1][1] < losses[0][1] / 10
    model, _ = load_checkpoint(tmp_path, torch.device("cpu"))
    assert greedy_decode(model, pad_batch([[BOS, 4, 7, EOS], [BOS, 6, 5, EOS]])) == [[7, 4, EOS], [5, 6, EOS]]


def test_a_classifier_learns_a_toy_task(run):
    model = new_model(decoder_layers=0, labels=("no", "yes"))
    examples = [Example([BOS, word, EOS], probabilities=(1 - word % 2, word % 2)) for word in range(4, 10)]
    run(model, replace(RECIPE, steps=30, save_every=1000), epoch=lambda _: examples)
    assert model(pad_batch([example.source for example in examples])).argmax(dim=1).tolist() == [0, 1] * 3


def test_batches_side_by_side_give_the_loss_and_gradient_of_one_large_batch(run):
    examples = [Example([BOS, *[4] * length, EOS], [BOS, *[5] * length, EOS]) for length in (2, 4, 6, 8)]
    model, whole = new_model(), new_model()
    ((_, loss),) = run(model, replace(RECIPE, batch_tokens=48), stop_after=1, epoch=lambda _: examples)
    expected = Learner(whole, None).summed_loss(examples) / (3 + 5 + 7 + 9)
    expected.backward()
    torch.nn.utils.clip_grad_norm_(whole.parameters(), 1.0)
    assert loss == pytest.approx(expected.item(), rel=1e-5)
    assert_close([tensor.grad for tensor in model.parameters()], [tensor.grad for tensor in whole.parameters()])


def test_adamw_moves_each_weight_by_the_rate_at_first_and_muon_does_not(run, tmp_path):
    def moved(optimiser):
        model = new_model()
        matrix = model.encoder.layers[0].self_attention.w_o.weight
        before = matrix.detach().clone()
        run(model, replace(RECIPE, optimiser=optimiser, weight_decay=0.0), tmp_path / optimiser, stop_after=1)
        return (matrix - before).abs().median().item()

    assert moved("adamw") == pytest.approx(RECIPE.rate_at(0), rel=0.01)
    assert 0 < moved("muon") < RECIPE.rate_at(0) / 2


@pytest.mark.parametrize("classifies", [False, True])
def test_mixed_precision_gives_about_the_loss_and_gradient_of_float32(run, tmp_path, classifies):
    def labelled(rng):
        return [Example(each.source, probabilities=(1, 0)) for each in swapping(rng)]

    def first_step(precision):
        model = new_model(decoder_layers=0, labels=("no", "yes")) if classifies else new_model()
        recipe = replace(RECIPE, precision=precision, label_smoothing=0.1)
        ((_, loss),) = run(model, recipe, tmp_path / precision, 1, epoch=labelled if classifies else swapping)
        assert {tensor.dtype for each in model.parameters() for tensor in (each, each.grad)} == {torch.float32}
        return loss, torch.cat([tensor.grad.flatten() for tensor in model.parameters()])

    (loss, gradient), (mixed_loss, mixed_gradient) = first_step("float32"), first_step("bfloat16")
    assert mixed_loss == pytest.approx(loss, rel=0.02)
    assert 1e-4 < (mixed_gradient - gradient).norm() / gradient.norm() < 0.1


@pytest.mark.parametrize("native", [False, True])
def test_left_to_itself_precision_is_mixed_only_for_a_large_model_on_hardware_that_has_it(monkeypatch, native):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: native or including_emulation)
    assert [has_bfloat16(torch.device(name)) for name in ("cpu", "cuda", "mps")] == [native, native, False]
    small, large = torch.nn.Linear(100, 100), torch.nn.Linear(2000, 1000)
    assert [Recipe(steps=1).mixed_precision(model) for model in (small, large)] == [False, native]


@pytest.mark.parametrize(("dropout", "optimiser"), [(0.0, "muon"), (0.2, "muon"), (0.2, "adamw")])
def test_a_stopped_and_resumed_run_equals_an_unbroken_one(run, tmp_path, dropout, optimiser):
    unbroken, recipe = new_model(dropout=dropout), replace(RECIPE, optimiser=optimiser)
    expected = run(unbroken, recipe, tmp_path / "unbroken")
    run(new_model(dropout=dropout), recipe, stop_after=5)
    resumed = new_model(seed=1, dropout=dropout)
    assert run(resumed, recipe) == expected[3:]
    assert_close(resumed.state_dict(), unbroken.state_dict(), atol=0, rtol=0)


def test_dropout_does_not_depend_on_how_many_cores_take_a_batch(run, tmp_path, monkeypatch):
    def losses(cores, dropout=0.2):
        monkeypatch.setattr("os.cpu_count", lambda: cores)
        return run(new_model(dropout=dropout), replace(RECIPE, steps=2), tmp_path / f"{cores}-{dropout}")

    assert losses(1) == losses(4) != losses(4, dropout=0.0)


def test_a_finished_run_gives_back_its_model_and_takes_no_step(run):
    first, again = new_model(dropout=0.2), new_model(seed=1, dropout=0.2)
    run(first, replace(RECIPE, steps=1))
    assert run(again, replace(RECIPE, steps=1)) == []
    assert_close(again.state_dict(), first.state_dict(), atol=0, rtol=0)
    assert not first.training and not again.training


def test_a_state_from_a_later_version_is_named(run, state):
    saved = torch.load(state, weights_only=True)
    assert saved["format_version"] == STATE_VERSION
    torch.save(saved | {"format_version": STATE_VERSION + 1}, state)
    with naming(state, f"format_version {STATE_VERSION + 1}"):
        run(new_model())


@pytest.mark.parametrize("kept", [0, 0.0001, 0.5, 0.999])
def test_a_truncated_state_is_named_and_left_as_it_is(run, state, kept):
    content = state.read_bytes()[: int(kept * state.stat().st_size)]
    state.write_bytes(content)
    with naming(state, "truncated"):
        run(new_model())
    assert state.read_bytes() == content


@pytest.mark.parametrize("content", [[1, 2], {}, {"format_version": STATE_VERSION}])
def test_a_file_that_is_no_state_is_named(run, state, content):
    torch.save(content, state)
    with naming(state, ""):
        run(new_model())


@pytest.mark.parametrize(("name", "value"), [("n_heads", 4), ("d_model", 32), ("encoder_layers", 2)])
def test_resuming_another_model_is_refused(run, state, name, value):
    with naming(state, f"{name} {getattr(CONFIG, name)}, not {value}"):
        run(new_model(**{name: value}))


def test_resuming_with_another_tokenizer_is_refused(run, state):
    with naming(state, "another tokenizer"):
        run(new_model(), tokenizer=Tokenizer.train(["Quite other words."], 300))


def test_a_run_may_go_on_for_longer_and_with_dropout(run, state):
    assert [step for step, _ in run(new_model(dropout=0.1), replace(RECIPE, steps=3))] == [2, 3]


def test_no_examples_get_a_message(run):
    with pytest.raises(InputError, match="no examples"):
        run(new_model(), epoch=lambda _: [])


@pytest.mark.parametrize("stop_after", [1, None])
def test_no_thread_outlives_training(run, stop_after):
    before = set(threading.enumerate())
    run(new_model(), replace(RECIPE, steps=2), stop_after=stop_after)
    assert set(threading.enumerate()) <= before


def test_a_gradient_that_is_not_finite_stops_training_before_anything_is_saved(run, tmp_path):
    before, model = set(threading.enumerate()), new_model()
    model.embedding.table.weight.data[BOS] = torch.nan
    with pytest.raises(InputError, match="step 1 is not finite"):
        run(model, replace(RECIPE, save_every=1))
    assert not list(tmp_path.iterdir())
    assert set(threading.enumerate()) <= before
