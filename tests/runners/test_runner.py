from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

from attention_lab import Head, InputError, Intervention
from attention_lab.model import BOS, EOS, build, listening, pad_batch
from attention_lab.runners.own.runner import Runner
from attention_lab.runs.sentence import Sentence

TEXT, TARGET = "A dog runs.", "Ein Hund läuft."


def with_config(runner, **changes):
    model = build(replace(runner.config, **changes))
    model.load_state_dict(runner.model.state_dict())
    return Runner(model.train(), runner.tokenizer)


class Weights:
    def __init__(self):
        self.seen = []

    def __call__(self, site, tensor):
        if site.name == "weights":
            self.seen.append(tensor)
        return tensor


def test_cross_attention_is_target_by_source_and_a_row_is_the_token_read(tiny_translating):
    run = tiny_translating.run("I like tea", target=TARGET)
    source, target = map(tiny_translating.tokenizer.encode, ("I like tea", TARGET))
    cross = run.attention["cross"]
    assert cross.weights.shape == (2, 4, len(target) - 1, len(source))
    assert cross.weights.dtype == np.float32
    assert (cross.query_tokens[0], cross.query_tokens[-1], cross.key_tokens[-1]) == ("<s>", ".", "</s>")
    assert [step.token for step in run.steps] == [*cross.query_tokens[1:], "</s>"]
    assert run.output == TARGET


def test_a_run_knows_the_language_of_a_translation_only(tiny_translating, tiny_classifying):
    assert (tiny_translating.run(TEXT).language, tiny_classifying.run(TEXT).language) == ("de", None)


def test_steps_are_the_models_own_probabilities(tiny_translating):
    source, target = (torch.tensor([tiny_translating.tokenizer.encode(text)]) for text in (TEXT, "Ich mag Tee."))
    expected = tiny_translating.model(source, target[:, :-1])[0].softmax(dim=-1)
    steps = tiny_translating.run(TEXT, target="Ich mag Tee.").steps
    for step, row, following in zip(steps, expected, target[0, 1:], strict=True):
        assert step.probability == pytest.approx(row[following].item(), rel=1e-4)
        assert [p for _, p in step.candidates] == pytest.approx(sorted(row.tolist())[:-6:-1], rel=1e-4)


def test_each_token_of_the_models_own_translation_is_its_first_candidate(tiny_translating):
    run = tiny_translating.run(TEXT)
    assert all(step.candidates[0] == (step.token, step.probability) for step in run.steps)
    assert (run.target.ids[0], run.target.ids[-1], run.notices) == (BOS, EOS, {})
    assert run.output == tiny_translating.tokenizer.decode(run.target.ids)


def test_a_classifier_answers_with_its_likeliest_label(tiny_classifying):
    expected = tiny_classifying.model(torch.tensor([tiny_classifying.tokenizer.encode(TEXT)]))[0].softmax(dim=0)
    run = tiny_classifying.run(TEXT)
    assert run.probabilities == pytest.approx({"negative": expected[0].item(), "positive": expected[1].item()})
    assert run.output == ("negative", "positive")[expected.argmax()]
    assert list(run.attention) == ["encoder"]
    with pytest.raises(InputError, match="no target"):
        tiny_classifying.run(TEXT, target=TARGET)


@pytest.mark.parametrize("edits", [Intervention(), Intervention(temperature=1.01)])
def test_a_translation_at_the_length_limit_says_that_it_was_cut_off(tiny_translating, edits):
    run = with_config(tiny_translating, max_length=4).run("tea", edits)
    assert "4 tokens" in run.notices["cut_off"]


def test_dropout_is_off_straight_after_training(tiny_classifying):
    runner = with_config(tiny_classifying, dropout=0.5)
    first, second = (runner.run("I like tea").attention["encoder"].weights for _ in range(2))
    assert_array_equal(first, second)
    assert_allclose(first.sum(axis=-1), 1, atol=1e-6)


def test_the_empty_intervention_changes_nothing(tiny_translating):
    plain, empty = tiny_translating.run(TEXT), tiny_translating.run(TEXT, Intervention())
    assert (empty.output, empty.steps, empty.before) == (plain.output, plain.steps, None)
    with listening(heard := Weights()):
        tiny_translating.model(torch.tensor([plain.source.ids]), torch.tensor([plain.target.ids[:-1]]))
    order = [("encoder", 0), ("encoder", 1), ("decoder", 0), ("cross", 0), ("decoder", 1), ("cross", 1)]
    for (kind, layer), weights in zip(order, heard.seen, strict=True):
        assert_allclose(empty.attention[kind].weights[layer], weights[0], atol=1e-5)
        assert_array_equal(empty.attention[kind].weights, plain.attention[kind].weights)


def test_padding_changes_nothing_while_it_is_masked(tiny_translating):
    alone, padded = tiny_translating.run(TEXT), tiny_translating.run(TEXT, pad_to=12)
    length = len(alone.source)
    assert padded.output == alone.output
    assert padded.source.labels == alone.source.labels + ["<pad>"] * (12 - length)
    for kind in ("encoder", "cross"):
        weights, expected = padded.attention[kind].weights, alone.attention[kind].weights
        assert_allclose(weights[..., : expected.shape[2], :length], expected, atol=1e-5)
        assert not weights[..., length:].any() and not padded.attention[kind].mask[..., length:].any()


def test_padding_is_what_a_longer_neighbour_in_a_batch_gives(tiny_classifying):
    batch = pad_batch([tiny_classifying.tokenizer.encode(text) for text in (TEXT, "The cat chased the dog.")])
    with listening(heard := Weights()):
        probabilities = tiny_classifying.model(batch)[0].softmax(dim=0)
    run = tiny_classifying.run(TEXT, pad_to=batch.size(1))
    assert_allclose(run.attention["encoder"].weights, torch.stack(heard.seen)[:, 0], atol=1e-6)
    assert_allclose(list(run.probabilities.values()), probabilities, atol=1e-6)


def test_padding_leaks_in_without_its_mask(tiny_translating):
    run = tiny_translating.run(TEXT, Intervention(padding_mask=False), pad_to=12)
    for kind in ("encoder", "cross"):
        assert run.attention[kind].mask.all() and run.attention[kind].weights[..., -1].any()
    assert run.steps != run.before.steps
    assert not np.triu(run.attention["decoder"].weights, 1).any()


def test_writing_into_a_run_cannot_change_the_model(tiny_classifying):
    first = tiny_classifying.run(TEXT, details=True)
    for array in (*first.tensors.values(), first.attention["encoder"].details.w_o, first.attention["encoder"].on):
        array[...] = 0
    assert tiny_classifying.run(TEXT).probabilities == first.probabilities


def test_concurrent_requests_never_see_each_others_edits(tiny_classifying, altered):
    requests = [
        ("good film", Intervention(heads_off=[Head("encoder", 0, 1)])),
        ("good film", Intervention(temperature=3, positions_off=["encoder"])),
        ("bad film", Intervention(scaling=False)),
    ]
    alone = [tiny_classifying.run(*request) for request in requests]
    together = Barrier(len(requests), timeout=60)

    def meet(*_):
        together.wait()

    shared = altered(tiny_classifying, lambda modules: None)
    for text, _ in requests:
        shared.run(text)
    # No thread leaves a layer until all are in it, so the passes overlap however they are scheduled.
    for layer in shared.model.encoder.layers:
        layer.self_attention.w_q.register_forward_hook(meet)
    with ThreadPoolExecutor(len(requests)) as pool:
        runs = list(pool.map(lambda request: shared.run(*request), requests))
    for run, expected in zip(runs, alone, strict=True):
        assert (run.probabilities, run.before.probabilities) == (expected.probabilities, expected.before.probabilities)
        assert_array_equal(run.attention["encoder"].weights, expected.attention["encoder"].weights)


def test_another_runs_target_is_followed_token_for_token(tiny_translating):
    """These pieces spell a word that the tokenizer would cut in another way."""
    model, text = tiny_translating, "A dog runs."
    letters = [model.tokenizer.encode(f"a{letter}")[-2] for letter in "und"]
    ids = [BOS, *model.tokenizer.encode("H")[1:-1], *letters, EOS]
    target = Sentence.of(*model.tokenizer.write(ids))
    assert model.tokenizer.encode(target.text) != ids
    run = model.run(text, target=target, states=True)
    expected = model.model(torch.tensor([run.source.ids]), torch.tensor([ids[:-1]]))[0]
    assert run.target.ids == ids
    assert_allclose(run.logits, expected, atol=1e-5)
