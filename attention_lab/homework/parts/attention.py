"""Exercise 2: scaled dot-product attention."""

import math

import torch
from torch import Tensor

from ..answers import Answer
from ..comparing.calling import BATCH_FIRST, MASK_ROLES, SHAPES, WITH_HEADS, Given, Offers, ways
from ..comparing.results import call, tensor, two
from ..comparing.trials import Specification, Trial, scattered
from ..comparing.versions import Reference, Version, compare, designs
from ..report import Mistake, Unlike, Unsure
from ..source.sizes import D_K

SOFTMAXES = {"softmax", "Softmax", "scaled_dot_product_attention"}
WORDS = SOFTMAXES | {"exp", "matmul", "bmm", "einsum", "transpose", "mT"}
"""A function that uses none of these is not worth calling."""
OFFERS: Offers = {
    "query": ["x"],
    "key": ["context"],
    "value": ["values"],
    **{role: ["mask"] for role in MASK_ROLES},
    None: ["context", "values", "mask", "x"],
}


def weights_of(q: Tensor, k: Tensor, mask: Tensor | None, version: Version) -> Tensor:
    _, heads, length, d_k = q.shape
    divisors = {
        "scale_none": 1,
        "scale_d_model": math.sqrt(heads * d_k),
        "scale_d_model:512": math.sqrt(512),
        "scale_d_k": d_k,
        "scale_d_k:model": heads * d_k,
        "scale_length": math.sqrt(length),
        "scale_length:keys": math.sqrt(k.size(2)),
        "scale_length:heads": math.sqrt(heads),
        "scale_multiplied": 1 / math.sqrt(d_k),
        "scale_after_softmax": 1,
    }
    scores = (k @ q.mT if version.has("scores_transposed") else q @ k.mT) / version.pick(math.sqrt(d_k), divisors)
    axis = version.pick(3, {"softmax_axis:query": 2, "softmax_axis:head": 1, "softmax_axis:batch": 0})

    def softmax(scores: Tensor) -> Tensor:
        weights = scores if version.has("no_softmax") else scores.softmax(axis)
        weights = weights.softmax(axis) if version.has("softmax_twice") else weights
        return weights / math.sqrt(d_k) if version.has("scale_after_softmax") else weights

    if mask is None or version.has("mask_ignored"):
        return softmax(scores)
    mask = version.pick(mask, {"mask_inverted": ~mask, "mask_transposed": mask.mT})
    late = {"mask_after_softmax": 0.0, "mask_after_softmax:large": -1e9, "mask_after_softmax:infinite": -math.inf}
    if version.has(*late):
        return softmax(scores).masked_fill(~mask, version.pick(0.0, late))
    # A softmax along the wrong axis meets whole lines of blocked scores, where -inf would give only NaN.
    blocked = version.pick(-math.inf if axis == 3 else -1e9, {"mask_zero_score": 0.0})
    return softmax(scores + mask if version.has("mask_added") else scores.masked_fill(~mask, blocked))


def attend(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None, version: Version) -> Tensor:
    weights = weights_of(q, k, mask, version)
    return version.pick(weights, {"mix_transposed": weights.mT}) @ version.pick(v, {"mix_keys": k})


SCORE_FAULTS = Reference(attend, *torch.ones(3, 1, 1, 1, 1), None).faults
FAULTS = Reference(attend, *torch.ones(3, 1, 1, 1, 1), torch.ones(1, 1, dtype=torch.bool)).faults
"""The faults that attention has without a mask, and with one. Computing it on any input lists them."""


def check(answer: Answer, masked: bool = False) -> None:
    if not answer.strict:
        return _check_any(answer, masked)
    # The sizes are first all equal, so that a wrong axis gives a result, and then all different.
    for index, shape in enumerate([(4, 4, 4, 4), (2, 3, 5, 7), (2, 1, 1, 7), (5, 7)]):
        uneven = torch.randn(2, 3, 5, 8), torch.randn(2, 3, 7, 8), torch.randn(2, 3, 7, 10)
        q, k, v = uneven if index else torch.randn(3, 4, 4, 4, 6).unbind()
        mask = scattered(*shape) if masked else None
        output, weights = map(tensor, two(call(answer.definition, q, k, v, mask, strict=True), "output_and_weights"))
        of_weights, of_output = Reference(weights_of, q, k, mask), Reference(attend, q, k, v, mask)
        if (output.shape, weights.shape) == (of_weights.right.shape, of_output.right.shape):
            raise Mistake("results_swapped")
        compare(weights, of_weights, "batch, head, query, key", "hint.weights")
        compare(output, of_output, "batch, head, query, d_v", "hint.output")
    answer.note_convention("look")


def _check_any(answer: Answer, masked: bool) -> None:
    """Call it with a head axis and without. Unless `masked`, its mask is None, or else blocks nothing."""
    if not answer.mentions(WORDS):
        raise Unlike
    function = answer.callable()
    tried = ways(function, OFFERS, {"mask": list(SHAPES)}, ("x", "context", "values"), (WITH_HEADS, BATCH_FIRST))
    if not any(way.forms or not masked for way in tried):
        raise Unlike
    trial = Trial(function, Specification(_output, _vectors, "hint.weights", masked=masked), designs(["causal"]))
    try:
        way, _, _ = trial.right_way(tried if masked else [tried[0].unmasked(), tried[-1].unmasked(), *tried])
    except Exception as error:
        keys = error.keys if isinstance(error, Mistake) else ("exception",)
        if not answer.mentions(SOFTMAXES) and keys[0] not in (*FAULTS, "softmax_axis"):
            raise Unlike from error
        if keys == ("equal_lengths",):
            raise Unsure(*keys) from error  # That is enough for self-attention, which may be all that it is for.
        raise
    if masked and way.forms:
        answer.note_convention(way.forms["mask"][1])


def _vectors(*sizes: int) -> Tensor:
    return torch.randn(*sizes, D_K)


def _output(given: Given, version: Version) -> Tensor:
    q, k, v = (given[name].view(len(given[name]), -1, *given[name].shape[-2:]) for name in ("x", "context", "values"))
    mask = given["mask"].tril() if version.uses("causal") else given["mask"]
    return attend(q, k, v, None if mask.all() else mask, version).reshape_as(given["x"])
