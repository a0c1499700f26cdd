"""Exercises 5 and 6: how a block joins its sublayers, residual connections and norms."""

from collections.abc import Callable, Sequence
from itertools import count

import torch
from torch import Tensor
from torch.nn import functional

from ..answers import Answer, Unlike
from ..comparing.building import Build
from ..comparing.calling import CAUSAL_SHAPES, MASK_ROLES, PADDING_SHAPES, Way, assignments, ways
from ..comparing.layers import GAIN, Given, Reference, compare_layer, stand_in_norm
from ..comparing.versions import RIGHT, Faults, designs, pick
from .attention import MASK_FAULTS
from .masks import CAUSAL_FAULTS, causal
from .multi_head import LAYER_FAULTS, MASK_SHAPES, multi_head, own_mask

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "no_relu": lambda x: x,
    "gelu": functional.gelu,
    "silu": functional.silu,
    "gated:silu": lambda x: functional.silu(x) * x,
    "gated:gelu": lambda x: functional.gelu(x) * x,
    "leaky": functional.leaky_relu,
}
WRAP_FAULTS = (
    "no_residual",
    "no_residual_attention",
    "no_residual_feed",
    "residual_stale",
    *(
        fault + where
        for fault in ("residual_normed", "norm_before_sum", "no_norm")
        for where in ("", ":attention", ":feed")
    ),
    "one_norm",
    "feed_stale",
    *(f"no_sublayer:{name}{form}" for name in ("attention", "feed") for form in ("", ":normed", ":zero")),
    "no_relu",
    "relu_last",
)
DECODER_FAULTS = (
    *WRAP_FAULTS,
    *CAUSAL_FAULTS,
    "no_residual_cross",
    "no_norm:cross",
    "one_norm:last",
    "source_mask_on_target",
    "source_mask_on_target:both",
    "cross_sides_swapped",
    "cross_from_target",
    "cross_from_target:values",
    "cross_from_target:keys",
    *(f"cross_skipped{form}" for form in ("", ":normed", ":zero")),
    "norm_before_sum:cross",
    "residual_stale:cross",
    "residual_stale:feed",
    "cross_stale_queries",
    "cross_causal",
    "cross_causal:both",
    "cross_unmasked",
    "mask_inverted:causal",
    "mask_inverted:source",
)
ENCODER_OPTIONS: dict[str | None, list[str]] = {role: ["x"] for role in ("query", "key", "value")}
ENCODER_OPTIONS |= {None: ["mask", "x"]} | {role: ["mask"] for role in MASK_ROLES}
DECODER_OPTIONS: dict[str | None, list[str]] = {"query": ["x"], "key": ["context"], "value": ["context"]}
DECODER_OPTIONS |= {None: ["context", "causal", "mask", "x"], "causal": ["causal"], "self_mask": ["causal"]}
DECODER_OPTIONS |= {"memory_mask": ["mask"], "mask": ["causal", "mask"], "padding_mask": ["mask", "causal"]}
DECODER_SHAPES = {"causal": CAUSAL_SHAPES, "mask": PADDING_SHAPES}
STUB_MASK = {"mask": ("batch 1 1 key", "look")}
ENCODER_WAY = Way({"x": "x", "mask": "mask"}, STUB_MASK)
DECODER_WAY = Way({"x": "x", "memory": "context", "source_mask": "mask"}, STUB_MASK)
Sublayers = Sequence[tuple[str, Callable[[Tensor], Tensor]]]


def wrapped(x: Tensor, attentions: Sublayers, faults: Faults) -> Tensor:
    """LayerNorm(x + Sublayer(x)) for each attention, and then for the feed-forward network, with levelled weights."""

    def feed_forward(y: Tensor) -> Tensor:
        output = GAIN * pick(faults, functional.relu, ACTIVATIONS)(GAIN * (first if "feed_stale" in faults else y))
        return output.relu() if "relu_last" in faults else output

    first, places = x, count()
    for name, sublayer in (*attentions, ("feed", feed_forward)):
        # A fault such as "no_norm:feed" is in that sublayer alone.
        here = frozenset(each.replace(f"{name}_skipped", "no_sublayer").replace(f":{name}", "") for each in faults)
        if "no_sublayer" in here:
            continue
        place = -1 if "no_norm" in here else next(places)
        if "no_sublayer:normed" in here:
            continue
        sublayer = torch.zeros_like if "no_sublayer:zero" in here else sublayer
        place = pick(faults, place, {"one_norm": 0, "one_norm:last": min(place, 1)})

        def norm(y: Tensor, place: int = place) -> Tensor:
            return y if place < 0 else stand_in_norm(place, y)

        residual = pick(here, x, {"residual_stale": first, "residual_normed": norm(x)})
        residual = residual * faults.isdisjoint({"no_residual", f"no_residual_{name}"})
        if "norm_before_sum" in here:
            x = residual + norm(sublayer(x))
        elif faults & {"pre_norm", "residual_normed"}:
            x = residual + sublayer(norm(x))
        else:
            x = norm(residual + sublayer(x))
    return x


def encoder_block(given: Given, faults: Faults) -> Tensor:
    return wrapped(given["x"], [("attention", lambda y: multi_head(y, y, own_mask(given, faults), faults))], faults)


def decoder_block(given: Given, faults: Faults) -> Tensor:
    x, memory, source = given["x"], given["context"], given["mask"]

    def attend_to_self(y: Tensor) -> Tensor:
        mask = source if "source_mask_on_target" in faults else causal(y.size(1), faults).expand_as(given["causal"])
        return multi_head(y, y, mask & source if "source_mask_on_target:both" in faults else mask, faults)

    def attend_to_memory(y: Tensor) -> Tensor:
        sides = {"cross_sides_swapped": (memory, y), "cross_from_target": (y, y), "cross_stale_queries": (x, memory)}
        queries, context = pick(faults, (y, memory), sides)
        masks = {"cross_causal": given["causal"], "cross_unmasked": source[..., :1] | True}
        mask = pick(faults, source, masks | {"mask_inverted:source": ~source})
        mask = mask & torch.ones_like(mask).tril() if "cross_causal:both" in faults else mask
        halves = {fault.replace("cross_from_target:", "context_ignored:") for fault in faults}
        return multi_head(queries, context, mask, frozenset(halves))

    return wrapped(x, [("attention", attend_to_self), ("cross", attend_to_memory)], faults)


def check_encoder_block(answer: Answer) -> Faults:
    def check(build: Build) -> Faults:
        allowed = designs(["pre_norm"], list(ACTIVATIONS)[1:], [] if answer.strict else ["causal"])
        own = (*WRAP_FAULTS, *CAUSAL_FAULTS[:-1])
        reference = Reference(
            encoder_block, (*own, *LAYER_FAULTS, "mask_inverted:causal"), own, _likeliest(allowed), "hint.block"
        )
        assigned = assignments(build.module, ENCODER_OPTIONS, ["mask"])
        tried = [ENCODER_WAY] if answer.strict else list(ways(assigned, MASK_SHAPES))
        return compare_layer(build, tried, reference, answer.strict).design & {"pre_norm"}

    return answer.first_right("encoder_block", check)


def check_decoder_block(answer: Answer) -> Faults:
    def check(build: Build) -> Faults:
        allowed = _likeliest(designs(["pre_norm"], list(ACTIVATIONS)[1:]))
        # A mask in the wrong form looks like a missing one, so those faults are tried last.
        faults = sorted((*DECODER_FAULTS, *LAYER_FAULTS), key=("no_causal", *MASK_FAULTS[-4:]).__contains__)
        reference = Reference(decoder_block, faults, DECODER_FAULTS, allowed, "hint.block", attentions=2)
        assigned = assignments(build.module, DECODER_OPTIONS, ["causal", "mask"])
        if not (assigned := [each for each in assigned if "context" in each.values()]):
            raise Unlike
        tried = [DECODER_WAY] if answer.strict else list(ways(assigned, DECODER_SHAPES))
        return compare_layer(build, tried, reference, answer.strict).design & {"pre_norm"}

    return answer.first_right("decoder_block", check)


def _likeliest(allowed: list[Faults]) -> list[Faults]:
    return sorted(allowed, key=lambda design: len(design - {"pre_norm"}) + (design != RIGHT))
