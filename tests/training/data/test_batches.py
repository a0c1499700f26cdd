from random import Random

import torch
from hypothesis import given
from hypothesis import strategies as st

from attention_lab.model import PAD
from attention_lab.training.data.batches import Example, PackedExamples, plan_steps, to_tensors

CPU = torch.device("cpu")
EXAMPLES = [Example([index] * (2 + index % 5), [index] * (3 + index % 5)) for index in range(4, 504)]


def make_batches(examples, tokens, rng):
    return [[[examples[row] for row in batch] for batch in step] for step in plan_steps(examples, tokens, rng)]


def packed(examples):
    kept = PackedExamples()
    for example in examples:
        kept.append(example)
    return kept


@given(st.lists(st.tuples(st.integers(1, 30), st.integers(0, 30)), min_size=1, max_size=60), st.integers(1, 400))
def test_every_example_comes_once_and_only_one_alone_may_overfill_a_batch(lengths, tokens):
    examples = [Example([index] * source, [index] * target) for index, (source, target) in enumerate(lengths)]
    steps = make_batches(examples, tokens, Random(0))
    batches = [batch for step in steps for batch in step]
    assert sorted(example for batch in batches for example in batch) == sorted(examples)
    assert all(batch and (len(batch) == 1 or sum(e.tokens for e in batch) <= tokens / 4) for batch in batches)
    assert all(len(step) == 4 for step in steps[:-1])


def test_batches_are_nearly_full_and_hold_next_to_no_padding():
    batches = [batch for step in make_batches(EXAMPLES, 400, Random(0)) for batch in step]
    cells = sum(tensor.numel() for batch in batches for tensor in to_tensors(batch, CPU))
    tokens = sum(example.tokens for example in EXAMPLES)
    assert cells < 1.03 * tokens
    assert tokens / len(batches) > 85


def test_a_step_mixes_lengths():
    steps = make_batches(EXAMPLES, 400, Random(0))
    assert sum(len({batch[0].tokens for batch in step}) for step in steps) / len(steps) > 2


def test_the_order_follows_the_generator_alone():
    first, again, other = (make_batches(EXAMPLES, 400, Random(seed)) for seed in (0, 0, 1))
    assert first == again != other


@given(st.lists(st.tuples(st.integers(1, 4), st.integers(0, 3)), max_size=60), st.integers(1, 90), st.integers(0, 9))
def test_the_order_is_the_one_that_runs_of_version_1_were_saved_in(lengths, tokens, seed):
    examples = [Example([index] * source, [index] * target or ()) for index, (source, target) in enumerate(lengths)]
    rng, batches = Random(seed), [[]]
    for example in sorted(examples, key=lambda each: (len(each.target), len(each.source), rng.random())):
        if batches[-1] and sum(each.tokens for each in [*batches[-1], example]) > tokens / 4:
            batches.append([])
        batches[-1].append(example)
    rng.shuffle(batches)
    expected = [batches[start : start + 4] for start in range(0, len(batches), 4)]
    assert make_batches(examples, tokens, Random(seed)) == expected
    assert make_batches(packed(examples), tokens, Random(seed)) == expected


def test_packed_examples_read_like_their_list():
    examples = [Example([2, 99_999, 3], [2, 3]), Example([2, 3], probabilities=[0.25, 0.75]), Example([2, 5, 3], [2])]
    kept = packed(examples)
    assert (list(kept), kept[-1], len(kept)) == (examples, examples[-1], 3)


def test_translations_are_padded_on_both_sides():
    source, target = to_tensors([Example([2, 5, 3], [2, 3]), Example([2, 3], [2, 6, 3])], CPU)
    assert (source.tolist(), target.tolist()) == ([[2, 5, 3], [2, 3, PAD]], [[2, 3, PAD], [2, 6, 3]])
