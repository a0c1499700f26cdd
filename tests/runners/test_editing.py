"""Each edit against another way to the same result: other weights, other input, or a cell-by-cell listener."""

import copy
import itertools
import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from attention_lab import Cell, Head, Intervention, Key, Mask
from attention_lab.model import BOS, EOS, listening
from attention_lab.runners.own.runner import Runner

TEXT, TARGET = "I like tea.", "Ich mag Tee."
KINDS, STACKS = ("encoder", "decoder", "cross"), ("encoder", "decoder")
D_K = 8


def may_look(edits, kind, layer, head, query, key):
    patterns = {mask.stack: mask for mask in edits.masks}
    pattern = patterns[kind].pattern if kind in patterns else None
    places = itertools.product((None, layer), (None, head))
    cut = {(cell.kind, cell.query, cell.key, cell.layer, cell.head) for cell in edits.blocked}
    return not (
        (key > query and (pattern == "causal" or (kind == "decoder" and pattern != "none")))
        or (pattern == "window" and abs(query - key) > patterns[kind].window)
        or any(each.position == key and (each.stack == "decoder") == (kind == "decoder") for each in edits.hidden)
        or any((kind, query, key, *place) in cut for place in places)
    )


def expected_mask(edits, kind, layer, queries, keys):
    return [[[may_look(edits, kind, layer, h, q, k) for k in range(keys)] for q in range(queries)] for h in range(4)]


def cell_by_cell(edits):
    """For passes with no cache and no padding."""
    sizes = {}

    def listener(site, x):
        if site.name in ("q", "k"):
            sizes[site.name] = x.size(-2)
        if site.name == "positions":
            return x * (site.place not in edits.positions_off)
        if site.name == "mask":
            return torch.tensor(expected_mask(edits, site.place, site.layer, sizes["q"], sizes["k"]))
        if site.name == "heads":
            off = [head.head for head in edits.heads_off if (head.kind, head.layer) == site[:2]]
            return x * torch.tensor([head not in off and None not in off for head in range(4)])[:, None, None]
        return x

    return listening(listener)


def naive_translation(runner, text, edits):
    source, written = torch.tensor([runner.tokenizer.encode(text)]), [BOS]
    while written[-1] != EOS and len(written) <= 2 * source.size(1) + 10:
        with cell_by_cell(edits):
            written.append(int(runner.model(source, torch.tensor([written]))[0, -1].argmax()))
    return runner.tokenizer.decode(written)


def assert_same(run, expected):
    for kind, attention in run.attention.items():
        assert_allclose(attention.weights, expected.attention[kind].weights, atol=1e-4)
    assert_allclose(*([step.probability for step in each.steps] for each in (run, expected)), rtol=1e-3)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("layer", "head", "columns"), [(1, 2, slice(2 * D_K, 3 * D_K)), (0, None, slice(None))])
def test_a_head_or_layer_off_equals_zeroing_its_slice_of_w_o(tiny_translating, altered, kind, layer, head, columns):
    zeroed = altered(tiny_translating, lambda modules: modules[kind, layer].w_o.weight[:, columns].zero_())
    run = tiny_translating.run(TEXT, Intervention(heads_off=[Head(kind, layer, head)]), target=TARGET)
    assert_same(run, zeroed.run(TEXT, target=TARGET))
    assert run.output == zeroed.run(TEXT).output
    assert run.steps != run.before.steps
    assert np.argwhere(~run.attention[kind].on).tolist() == [[layer, h] for h in range(4) if head in (h, None)]


@pytest.mark.parametrize(
    ("edits", "factor"),
    [({"scaling": False}, math.sqrt(D_K)), ({"temperature": 4}, 0.25), ({"scaling": False, "temperature": 2}, 2**0.5)],
)
def test_scaling_and_temperature_equal_scaling_w_q(tiny_translating, altered, edits, factor):
    def scale(modules):
        for module in modules.values():
            module.w_q.weight *= factor
            module.w_q.bias *= factor

    scaled = altered(tiny_translating, scale)
    run = tiny_translating.run(TEXT, Intervention(**edits), target=TARGET)
    assert_same(run, scaled.run(TEXT, target=TARGET))
    assert run.output == scaled.run(TEXT).output
    assert "surprise" in run.notices


def test_with_positions_off_permuting_the_input_permutes_the_encoders_output(tiny_classifying):
    edits = Intervention(positions_off=["encoder"])
    first, second = (tiny_classifying.run(text, edits, details=True) for text in ("cat dog tea", "tea cat dog"))
    order, site = [second.source.ids.index(token) for token in first.source.ids], ("encoder", 1, "feed_norm")
    assert order == [0, 2, 3, 1, 4]
    assert_allclose(first.tensors[site], second.tensors[site][:, order], atol=1e-5)
    assert not np.allclose(first.before.tensors[site], second.before.tensors[site][:, order], atol=0.01)


@pytest.mark.parametrize("stack", STACKS)
def test_positions_go_off_in_one_stack_only(tiny_translating, stack):
    run = tiny_translating.run(TEXT, Intervention(positions_off=[stack]), details=True)
    assert [each for each in STACKS if not run.tensors[each, None, "positions"].any()] == [stack]


def test_a_hidden_source_token_can_be_swapped_for_another(tiny_translating):
    edits = Intervention(hidden=[Key("encoder", 2)])
    cat, dog = (tiny_translating.run(text, edits, target=TARGET) for text in ("I cat tea.", "I dog tea."))
    assert (cat.output, cat.steps) == (dog.output, dog.steps)
    assert_array_equal(cat.attention["cross"].weights, dog.attention["cross"].weights)
    assert cat.before.steps != dog.before.steps


EDITS = {
    "cross rows": Intervention(blocked=[Cell("cross", query, key) for query in (2, 3) for key in range(8)]),
    "decoder rows": Intervention(blocked=[Cell("decoder", q, k, layer=0) for q in (1, 2, 3) for k in range(1, q + 1)]),
    "one head's cells": Intervention(blocked=[Cell("cross", 0, key, 1, head) for key in range(7) for head in (0, 1)]),
    "decoder window": Intervention(masks=[Mask("decoder", "window", 0)]),
    "encoder masks": Intervention(masks=[Mask("encoder", "causal"), Mask("decoder", "window", 2)]),
    "hidden": Intervention(hidden=[Key("decoder", 1), *(Key("encoder", key) for key in range(1, 6))]),
    "positions": Intervention(positions_off=STACKS, heads_off=[Head("cross", 0, 1), Head("decoder", 0)]),
}


def test_the_edited_translation_is_what_an_uncached_loop_writes(tiny_translating):
    expected = {name: naive_translation(tiny_translating, TEXT, edits) for name, edits in EDITS.items()}
    for options in ({}, {"target": "Der Film war nicht gut."}, {"pad_to": 11}):
        assert {name: tiny_translating.run(TEXT, edits, **options).output for name, edits in EDITS.items()} == expected
    assert len(set(expected.values())) >= 3


@pytest.mark.parametrize(("kind", "keys"), [("cross", 3), ("decoder", 5)])
def test_an_edit_to_a_late_row_acts_at_that_step_of_cached_decoding(tiny_translator, tiny_tokenizer, kind, keys):
    """An untrained model answers to any edit, and with a target that it would not write, every step is cached."""
    runner = Runner(copy.deepcopy(tiny_translator), tiny_tokenizer)
    edits = Intervention(blocked=[Cell(kind, query, key) for query in (3, 4) for key in range(keys)])
    assert runner.run("tea", edits, target=TARGET).output == naive_translation(runner, "tea", edits)
    assert runner.run("tea", edits, target=TARGET).output != runner.run("tea").output


def test_edited_maps_are_teacher_forced_on_the_unedited_translation(tiny_translating):
    edits = Intervention(heads_off=[Head("cross", 0), Head("cross", 1), Head("decoder", 0)])
    plain, run = tiny_translating.run(TEXT), tiny_translating.run(TEXT, edits)
    assert run.output != plain.output == run.before.output
    assert run.target == plain.target
    source, target = torch.tensor([plain.source.ids]), torch.tensor([plain.target.ids])
    with cell_by_cell(edits):
        forced = tiny_translating.model(source, target[:, :-1]).softmax(dim=-1)
    assert_allclose([step.probability for step in run.steps], forced[0].gather(1, target.T[1:])[:, 0], rtol=1e-4)


def test_removing_the_causal_mask_changes_the_steps_but_not_the_output(tiny_translating):
    run = tiny_translating.run(TEXT, Intervention(masks=[Mask("decoder", "none")]))
    assert run.output == run.before.output
    assert run.steps != run.before.steps
    assert np.triu(run.attention["decoder"].weights, 1).any()
    assert "sees_future" in run.notices


def test_a_row_with_every_key_blocked_is_zeros_with_a_note(tiny_classifying):
    run = tiny_classifying.run("I like tea", Intervention(blocked=[Cell("encoder", 2, key) for key in range(7)]))
    assert not run.attention["encoder"].weights[:, :, 2].any()
    assert "blind_row" in run.notices and "blind_row" not in run.before.notices
    assert sum(run.probabilities.values()) == pytest.approx(1)


kinds, stacks = st.sampled_from(KINDS), st.sampled_from(STACKS)
layers, heads, places = st.integers(0, 1), st.none() | st.integers(0, 3), st.integers(0, 2)
masks = st.builds(Mask, stacks, st.sampled_from(["causal", "window", "none"]), st.integers(0, 10**12) | places)
lists = st.fixed_dictionaries(
    {
        "heads_off": st.lists(st.builds(Head, kinds, layers, heads), max_size=4),
        "blocked": st.lists(st.builds(Cell, kinds, places, places, st.none() | layers, heads), max_size=12),
        "hidden": st.lists(st.builds(Key, stacks, places), max_size=3),
        "masks": st.lists(masks, max_size=2, unique_by=lambda mask: mask.stack),
        "positions_off": st.lists(stacks, max_size=2),
    }
)


@given(lists, st.booleans(), st.sampled_from([0.01, 1, 100]))
def test_any_edit_leaves_rows_that_sum_to_1_or_are_all_0(tiny_translating, given_lists, scaling, temperature):
    edits = Intervention(**given_lists, scaling=scaling, temperature=temperature)
    run = tiny_translating.run("tea", edits, target="cat dog tea", details=True)
    for kind, attention in run.attention.items():
        size = attention.weights.shape[2:]
        assert_array_equal(attention.mask, [expected_mask(edits, kind, layer, *size) for layer in range(2)])
        assert not attention.weights[~attention.mask].any()
        assert_allclose(attention.weights.sum(axis=-1), attention.mask.any(axis=-1), atol=1e-5)
    assert all(np.isfinite(tensor).all() for tensor in run.tensors.values())


@given(lists, st.randoms())
def test_order_and_repeats_make_no_difference(given_lists, rng):
    shuffled = {name: rng.sample(items * 2, 2 * len(items)) for name, items in given_lists.items()}
    assert len({Intervention(**given_lists), Intervention(**shuffled)}) == 1
