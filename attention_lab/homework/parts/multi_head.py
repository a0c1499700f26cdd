"""Exercise 3: multi-head attention."""

import torch
from torch import Tensor

from ..answers import Answer
from ..comparing.building import Build
from ..comparing.calling import PADDING_SHAPES, SHARED, Given, Way, ways
from ..comparing.layers import GAIN, compare_layer, level_tokens
from ..comparing.results import call
from ..comparing.trials import Specification
from ..comparing.versions import PAPER, DesignChoices, Reference, Version, compare, designs
from ..report import Mistake, Unlike
from ..source.sizes import D_MODEL, HEADS
from . import attention
from .masks import causal

SPLIT_FAULTS = ("split_no_transpose", "heads_not_split")
MERGE_FAULTS = ("merge_no_transpose",)
STUB_SIZES = ((4, 4, 4, 24), (2, 3, 5, 18), (1, 1, 1, 8))
"""Batch, heads, length and d_model."""
OFFERS = {**attention.OFFERS, "value": ["context"], None: ["context", "mask", "x"]}
MASK_SHAPES = {"mask": (*PADDING_SHAPES, SHARED)}
STUB_WAY = Way({"x": "x", "context": "context", "mask": "mask"}, {"mask": ("batch query key", "look")})


def split(x: Tensor, heads: int, which: str, version: Version) -> Tensor:
    """`which` is "q", "k" or "v", for the faults that only one of them has."""
    batch, length, _ = x.shape
    if version.has("split_no_transpose", f"split_no_transpose:{which}", "split_no_transpose:undone"):
        return x.reshape(batch, heads, length, -1)
    if version.has("split_no_transpose:axes", f"split_no_transpose:{which}_axes", "split_no_transpose:axes_undone"):
        return x.reshape(batch, length, heads, -1)
    if which == "k" and version.has("split_no_transpose:k_last"):
        return x.reshape(batch, heads, -1, length).mT
    if version.has("heads_interleaved"):
        return x.reshape(batch, length, -1, heads).permute(0, 3, 1, 2)
    return x.reshape(batch, length, heads, -1).transpose(1, 2)


def merge(x: Tensor, length: int, version: Version) -> Tensor:
    wrong = {"merge_no_transpose": x, "merge_no_transpose:last": x.mT, "heads_interleaved": x.permute(0, 2, 3, 1)}
    wrong |= {"split_no_transpose:undone": x, "split_no_transpose:axes_undone": x}
    return version.pick(x.transpose(1, 2), wrong).reshape(len(x), length, -1)


def multi_head(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor, version: Version) -> Tensor:
    """Multi-head attention with levelled weights. `mask` is [batch, 1, query, key]."""
    heads = version.pick(HEADS, {"heads_not_split": 1})

    def project(which: str, x: Tensor, *missing: str) -> Tensor:
        x = x if version.has(*missing, "no_projections") else GAIN * x
        return split(x.repeat(1, 1, heads) if version.uses("wide_heads") else x, heads, which, version)

    q, k, v = project("q", queries, "no_w_qk"), project("k", keys), project("v", values, "no_w_vo")
    if version.has("mask_on_heads"):
        mask = mask.transpose(0, 1)
    if version.has("mask_tiled"):
        mask = mask[:, 0].repeat(heads, 1, 1).unflatten(0, (-1, heads))
    concat = merge(attention.attend(q, k, v, mask, version), queries.size(1), version)
    return GAIN * concat.mean(-1, keepdim=True).expand(-1, -1, D_MODEL)


FAULTS = Reference(multi_head, *torch.ones(3, 1, 1, D_MODEL), torch.ones(1, 1, dtype=torch.bool)).faults


def own_mask(given: Given, version: Version) -> Tensor:
    """Return the mask, with a causal one on top if the layer has that built in, rightly or wrongly."""
    return given["mask"] & causal(given["mask"].shape[2:], version, wanted=version.uses("causal"))


def _layer(given: Given, version: Version) -> Tensor:
    x, context = given["x"], given["context"]
    keys = x if version.has("context_ignored", "context_ignored:keys") else context
    values = x if version.has("context_ignored", "context_ignored:values") else context
    queries = context if version.has("queries_from_context") else x
    output = multi_head(queries, keys, values, own_mask(given, version), version)
    return x + output if version.uses("residual_inside") else output


LAYER = Specification(_layer, level_tokens, "hint.multi_head")


def check(answer: Answer, build: Build) -> DesignChoices:
    allowed = [PAPER] if answer.strict else designs(["residual_inside"], ["causal"])
    tried = [STUB_WAY] if answer.strict else ways(build.module, OFFERS, MASK_SHAPES)
    try:
        way, design = compare_layer(build, "attention", tried, LAYER, allowed, answer.strict)
    except Mistake as mistake:
        if "heads_not_split" in mistake.keys and not {"n_heads", "config"} & {*build.plan.values()}:
            raise Unlike from mistake  # It is one head, and was never meant to be more.
        raise
    # A causal mask that is built in and never applied would pass for an encoder's layer.
    if "causal" not in design and (not way.forms or list(build.module.buffers())) and answer.drops_a_mask():
        raise Mistake("mask_ignored")
    masks = {name for each in tried for name, role in each.roles.items() if role == "mask"}
    if len(masks) == 1 and way.forms:
        answer.note_convention(way.forms["mask"][1])
    for name in masks:
        if way.roles.get(name) != "mask" and ("pad" in name or "attn" in name):
            others = [each for each in tried if each.roles.get(name) == "mask"]
            compare_layer(build, "attention", others, LAYER, allowed, strict=False)
    return PAPER if "context" in way.roles.values() else frozenset({"self_attention_only"})


def check_split(answer: Answer) -> None:
    """Only the stub's own function is checked alone. Any other way of splitting is checked inside its layer."""
    if not answer.strict:
        raise Unlike
    for batch, heads, length, d_model in STUB_SIZES:
        x = torch.randn(batch, length, d_model)
        got = call(answer.definition, x, heads, strict=True)
        compare(got, Reference(split, x, heads, "k"), "batch, head, length, d_k", "hint.split")


def check_merge(answer: Answer) -> None:
    if not answer.strict:
        raise Unlike
    for batch, heads, length, d_model in STUB_SIZES:
        x = torch.randn(batch, heads, length, d_model // heads)
        got = call(answer.definition, x, strict=True)
        compare(got, Reference(merge, x, length), "batch, length, d_model", "hint.split")
