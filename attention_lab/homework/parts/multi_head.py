"""Exercise 3: multi-head attention."""

from functools import partial

import torch
from torch import Tensor

from ..answers import Answer, Unlike
from ..comparing.building import Build
from ..comparing.calling import MASK_ROLES, PADDING_SHAPES, Way, assignments, ways
from ..comparing.layers import GAIN, Given, Reference, compare_layer
from ..comparing.versions import RIGHT, Faults, call, compare, designs, pick
from ..report import Mistake
from ..source.sizes import D_MODEL, HEADS
from . import attention
from .masks import CAUSAL_FAULTS, causal

SPLIT_FAULTS = tuple(f"split_no_transpose{each}" for each in ("", ":q", ":k", ":v", ":both", ":axes", ":none"))
SPLIT_FAULTS += ("split_no_transpose:k_axes", "split_no_transpose:k_last", "heads_not_split")
MERGE_FAULTS = ("merge_no_transpose", "merge_no_transpose:last")
LAYER_FAULTS = (
    *SPLIT_FAULTS,
    *attention.SCORE_FAULTS,
    *MERGE_FAULTS,
    "no_w_qk",
    "no_w_vo",
    "no_projections",
    "mask_on_heads",
    "mask_tiled",
    *attention.MASK_FAULTS,
)
"""The faults inside an attention layer, which also show in a block that holds it."""
CONTEXT_FAULTS = ("context_ignored", "context_ignored:keys", "context_ignored:values", "queries_from_context")
FAULTS = (*CONTEXT_FAULTS, *LAYER_FAULTS, *CAUSAL_FAULTS, "mask_inverted:causal")
OPTIONS: dict[str | None, list[str]] = {"query": ["x"], "key": ["context"], "value": ["context"]}
OPTIONS |= {None: ["context", "mask", "x"]} | {role: ["mask"] for role in MASK_ROLES}
MASK_SHAPES = {"mask": (*PADDING_SHAPES, "query key")}
STUB_WAY = Way({"x": "x", "context": "context", "mask": "mask"}, {"mask": ("batch query key", "look")})


def split(x: Tensor, heads: int, faults: Faults, which: str = "") -> Tensor:
    """`which` is "q", "k" or "v", for the faults that only one of them has."""
    batch, length, _ = x.shape
    forms = {fault.partition(":")[2] for fault in faults if fault.startswith("split_no_transpose")}
    if forms & {"", "both", which}:
        return x.reshape(batch, heads, length, -1)
    if forms & {"axes", "none", f"{which}_axes"}:
        return x.reshape(batch, length, heads, -1)
    if f"{which}_last" in forms:
        return x.reshape(batch, heads, -1, length).mT
    if "heads_interleaved" in faults:
        return x.reshape(batch, length, -1, heads).permute(0, 3, 1, 2)
    return x.reshape(batch, length, heads, -1).transpose(1, 2)


def merge(x: Tensor, faults: Faults, length: int) -> Tensor:
    wrong = dict.fromkeys(("merge_no_transpose", "split_no_transpose:both", "split_no_transpose:none"), x)
    wrong |= {"merge_no_transpose:last": x.mT, "heads_interleaved": x.permute(0, 2, 3, 1)}
    return pick(faults, x.transpose(1, 2), wrong).reshape(len(x), length, -1)


def multi_head(x: Tensor, context: Tensor, mask: Tensor, faults: Faults) -> Tensor:
    """Multi-head attention with levelled weights. `mask` is [batch, 1, query, key]."""
    heads = 1 if "heads_not_split" in faults else HEADS

    def project(which: str, source: Tensor, missing: str = "") -> Tensor:
        source = source if faults & {"no_projections", missing} else GAIN * source
        return split(source.repeat(1, 1, heads) if "wide_heads" in faults else source, heads, faults, which)

    q = project("q", context if "queries_from_context" in faults else x, "no_w_qk")
    k = project("k", x if faults & {"context_ignored", "context_ignored:keys"} else context)
    v = project("v", x if faults & {"context_ignored", "context_ignored:values"} else context, "no_w_vo")
    if "mask_tiled" in faults:
        mask = mask[:, 0].repeat(heads, 1, 1).unflatten(0, (-1, heads))
    mask = mask.transpose(0, 1) if "mask_on_heads" in faults else mask
    concat = merge(attention.attend(q, k, v, mask, faults), faults, x.size(1))
    return GAIN * concat.mean(-1, keepdim=True).expand(-1, -1, D_MODEL)


def own_mask(given: Given, faults: Faults) -> Tensor:
    """Return the mask, with the causal one on top if the design has that built in."""
    if faults.isdisjoint({"causal", "mask_inverted:causal", *CAUSAL_FAULTS}):
        return given["mask"]
    return given["mask"] & causal(given["x"].size(1), faults)


def _layer(given: Given, faults: Faults) -> Tensor:
    output = multi_head(given["x"], given["context"], own_mask(given, faults), faults)
    return given["x"] + output if "residual_inside" in faults else output


def check_layer(answer: Answer) -> Faults:
    def check(build: Build) -> Faults:
        allowed = [RIGHT] if answer.strict else designs(["causal"], ["residual_inside"])
        reference = Reference(_layer, FAULTS, FAULTS, allowed, "hint.multi_head", keeps_norms=False)
        tried = [STUB_WAY] if answer.strict else list(ways(assignments(build.module, OPTIONS, ["mask"]), MASK_SHAPES))
        try:
            found = compare_layer(build, tried, reference, answer.strict)
        except Mistake as mistake:
            if "heads_not_split" in mistake.keys and not {"n_heads", "config"} & {*build.plan.values()}:
                raise Unlike from mistake
            raise
        if "causal" not in found.design and (not found.way.forms or list(build.module.buffers())):
            answer.refuse_dropped_masks()
        if len(names := {name for way in tried for name, role in way.roles.items() if role == "mask"}) == 1:
            answer.note_convention(found.way.forms["mask"][1] if found.way.forms else "")
        for name in names - {name for name, role in found.way.roles.items() if role == "mask"}:
            if "pad" in name or "attn" in name:
                compare_layer(build, [way for way in tried if way.roles.get(name) == "mask"], reference, False)
        return RIGHT if "context" in found.way.roles.values() else frozenset({"self_attention_only"})

    return answer.first_right("attention", check)


def check_split(answer: Answer) -> Faults:
    for batch, heads, length, d_model in _sizes(answer):
        x = torch.randn(batch, length, d_model)
        faults = (*SPLIT_FAULTS, "heads_interleaved")
        got = call(answer.definition, x, heads, strict=True)
        compare(got, partial(split, x, heads), faults, "batch, head, length, d_k", "hint.split")
    return RIGHT


def check_merge(answer: Answer) -> Faults:
    for batch, heads, length, d_model in _sizes(answer):
        x = torch.randn(batch, heads, length, d_model // heads)
        faults = (*MERGE_FAULTS, "heads_interleaved")
        got = call(answer.definition, x, strict=True)
        compare(got, partial(merge, x, length=length), faults, "batch, length, d_model", "hint.split")
    return RIGHT


def _sizes(answer: Answer) -> tuple[tuple[int, int, int, int], ...]:
    """Only the stub's own functions are checked alone. Any other way of splitting is checked inside its layer."""
    if not answer.strict:
        raise Unlike
    return (4, 4, 4, 24), (2, 3, 5, 18), (1, 1, 1, 8)
