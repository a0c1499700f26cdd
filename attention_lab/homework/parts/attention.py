"""Exercise 2: scaled dot-product attention."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import torch
from torch import Tensor, nn

from ..answers import Answer, Unlike
from ..comparing.building import parameters
from ..comparing.calling import MASK_ROLES, SHAPES, Way, assignments, padding, scattered, ways
from ..comparing.versions import RIGHT, Faults, Result, call, close, compare, designs, expect, identify, pick
from ..report import Mistake, Unsure
from ..source.names import SETTINGS, role_of
from ..source.sizes import D_K, HEADS, VALUES

SCORE_FAULTS = (
    "scale_none",
    "scale_d_model",
    "scale_d_model:512",
    "scale_d_k",
    "scale_d_k:model",
    "scale_length",
    "scale_length:keys",
    "scale_length:heads",
    "scale_multiplied",
    "scale_after_softmax",
    "scores_transposed",
    "softmax_axis:query",
    "softmax_axis:head",
    "softmax_axis:batch",
    "no_softmax",
    "softmax_twice",
    "mix_transposed",
)
MASK_FAULTS = (
    "mask_after_softmax",
    "mask_after_softmax:large",
    "mask_zero_score",
    "mask_added",
    "mask_ignored",
    "mask_inverted",
    "mask_transposed",
    "mask_after_softmax:infinite",
)
"""The last ones leave NaN in much of a result, and so fit more than they should."""
FAULTS = (*SCORE_FAULTS, "mix_keys", *MASK_FAULTS)
WORDS = {"softmax", "Softmax", "exp", "scaled_dot_product_attention", "matmul", "bmm", "einsum", "transpose", "mT"}
"""A function that uses none of these is not worth calling."""
OPTIONS: dict[str | None, list[str]] = {"query": ["x"], "key": ["context"], "value": ["values"]}
OPTIONS |= {None: ["context", "values", "mask", "x"]} | {role: ["mask"] for role in MASK_ROLES}


def weights_of(q: Tensor, k: Tensor, mask: Tensor | None, faults: Faults) -> Tensor:
    _, heads, length, d_k = q.shape
    divisors = {
        "scale_d_model": math.sqrt(heads * d_k),
        "scale_d_model:512": math.sqrt(512),
        "scale_d_k": d_k,
        "scale_d_k:model": heads * d_k,
        "scale_none": 1,
        "scale_length": math.sqrt(length),
        "scale_length:keys": math.sqrt(k.size(2)),
        "scale_length:heads": math.sqrt(heads),
        "scale_multiplied": 1 / math.sqrt(d_k),
        "scale_after_softmax": 1,
    }
    scores = (k @ q.mT if "scores_transposed" in faults else q @ k.mT) / pick(faults, math.sqrt(d_k), divisors)
    if mask is None or "mask_ignored" in faults:
        mask = torch.ones_like(scores, dtype=torch.bool)
    elif faults & {"mask_inverted", "mask_transposed"}:
        mask = ~mask if "mask_inverted" in faults else mask.mT
    late = {"mask_after_softmax": 0.0, "mask_after_softmax:infinite": -math.inf, "mask_after_softmax:large": -1e9}
    if "mask_added" in faults:
        scores = scores + mask
    elif faults.isdisjoint(late):
        # A softmax along the wrong axis meets whole lines of blocked scores, where -inf would give only NaN.
        blocked = -1e9 if any(fault.startswith("softmax_axis") for fault in faults) else -math.inf
        scores = scores.masked_fill(~mask, 0 if "mask_zero_score" in faults else blocked)
    axis = pick(faults, 3, {"softmax_axis:batch": 0, "softmax_axis:head": 1, "softmax_axis:query": 2})
    weights = scores if "no_softmax" in faults else scores.softmax(axis)
    weights = weights.softmax(axis) if "softmax_twice" in faults else weights
    if not faults.isdisjoint(late):
        weights = weights.masked_fill(~mask, pick(faults, 0.0, late))
    return weights / math.sqrt(d_k) if "scale_after_softmax" in faults else weights


def attend(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None, faults: Faults) -> Tensor:
    weights = weights_of(q, k, mask, faults)
    return (weights.mT if "mix_transposed" in faults else weights) @ (k if "mix_keys" in faults else v)


def check_unmasked(answer: Answer) -> Faults:
    return _check_stub(answer, [None, None]) if answer.strict else _check_any(answer, masked=False)


def check_masked(answer: Answer) -> Faults:
    masks = [scattered(*shape) for shape in ((4, 4, 4, 4), (2, 3, 5, 7), (2, 1, 1, 7), (5, 7))]
    return _check_stub(answer, masks) if answer.strict else _check_any(answer, masked=True)


def _check_stub(answer: Answer, masks: Any) -> Faults:
    """The sizes are first all equal, so that a wrong axis gives a result, and then all different."""
    for index, mask in enumerate(masks):
        uneven = torch.randn(2, 3, 5, 8), torch.randn(2, 3, 7, 8), torch.randn(2, 3, 7, 10)
        q, k, v = uneven if index else torch.randn(3, 4, 4, 4, 6).unbind()
        got = call(answer.definition, q, k, v, mask, strict=True)
        got = expect(tuple(got) if isinstance(got, list) else got, tuple, "output_and_weights")
        if len(got) != 2:
            raise Mistake("not_two")
        output, weights = (expect(each, Tensor, "tensor") for each in got)
        if (output.shape, weights.shape) == (weights_of(q, k, mask, RIGHT).shape, (*q.shape[:3], v.size(3))):
            raise Mistake("results_swapped")
        compare(weights, partial(weights_of, q, k, mask), FAULTS, "batch, head, query, key", "hint.weights")
        compare(output, partial(attend, q, k, v, mask), FAULTS, "batch, head, query, d_v", "hint.output")
    answer.note_convention("look")
    return RIGHT


def _check_any(answer: Answer, masked: bool) -> Faults:
    function = answer.callable()
    function = getattr(function, "forward", function)
    own = parameters(function)
    if len(own) < 3 or not answer.mentions(WORDS):
        raise Unlike
    roles = {name: role_of(name, SETTINGS) for name, each in own.items() if each.default is each.empty}
    sizes = {name: VALUES[role] for name, role in roles.items() if role in ("d_k", "scale", "device")}
    dropouts = [
        dict.fromkeys([name for name in roles if roles[name] == "dropout"], each) for each in (0.0, nn.Identity())
    ]
    functions = [partial(function, **sizes, **each) for each in dropouts[: 1 + bool(dropouts[0])]]
    assigned = [
        each for each in assignments(functions[0], OPTIONS, ["mask"]) if {"context", "values"} < {*each.values()}
    ]
    assigned = [{name: role for name, role in each.items() if name not in sizes | dropouts[0]} for each in assigned]
    if not assigned or (masked and not any("mask" in each.values() for each in assigned)):
        raise Unlike
    tried = [way for way in ways(assigned, {"mask": list(SHAPES)}) if way.batch_first]
    errors: list[Exception] = []
    for batch, queries, keys in ((2, 5, 7), (HEADS, HEADS, HEADS)):
        results = _results(functions, tried, (batch, queries, keys), masked, errors)
        faults = FAULTS if masked else FAULTS[: -len(MASK_FAULTS)]
        if found := identify(results, faults, designs(["causal"])):
            if queries == keys and not found.design:
                raise errors[0] if errors else Unsure("unknown_design", "hint.weights")
            if masked and found.way.forms:
                answer.note_convention(found.way.forms["mask"][1])
            return RIGHT
    if not answer.mentions({"softmax", "Softmax"}):
        raise Unlike
    raise errors[0] if len(errors) >= 4 * len(tried) else Unsure("unknown_design", "hint.weights")


def _results(
    functions: list[Any], tried: list[Way], sizes: tuple[int, int, int], masked: bool, errors: list[Exception]
) -> Iterator[Result]:
    """Call it with a head axis and without. With `masked` false, its mask is None, or else blocks nothing."""
    batch, queries, keys = sizes
    masks = {False: padding(batch, queries, keys), True: scattered(queries, keys).expand(batch, 1, -1, -1)}
    for heads in (HEADS, 1):
        q, k, v = (torch.randn(batch, heads, length, D_K) for length in (queries, keys, keys))
        versions = {shared: partial(_version, q, k, v, mask if masked else None) for shared, mask in masks.items()}
        unmasked = partial(_version, q, k, v, None)
        given = {"x": q.squeeze(1), "context": k.squeeze(1), "values": v.squeeze(1)}
        bare = [way.unmasked() for way in tried[:1]]
        for function, way in product(functions, tried if masked else bare + tried):
            shared = way.forms.get("mask", ("", ""))[0] == "query key"
            run = partial(way.output, function, given | {"mask": masks[shared] | (not masked)})
            try:
                got, again = (expect(run(), Tensor, "tensor").reshape(q.shape) for _ in range(2))
            except Exception as error:
                errors.append(error)
                continue
            if not close(got.nan_to_num(), again.nan_to_num()):
                raise Mistake("unrepeatable")
            yield Result(got, versions[shared] if way.forms and masked else unmasked, way)


def _version(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None, faults: Faults) -> Tensor:
    if "causal" in faults:
        earlier = torch.ones(q.size(2), k.size(2), dtype=torch.bool).tril()
        mask = earlier if mask is None else mask & earlier
    return attend(q, k, v, mask, faults)
