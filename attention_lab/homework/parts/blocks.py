"""Exercises 5 and 6: how a block joins its sublayers, residual connections and norms."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import count

import torch
from torch import Tensor
from torch.nn import functional

from ..answers import Answer
from ..comparing.building import Build
from ..comparing.calling import CAUSAL_SHAPES, PADDING_SHAPES, Given, Offers, Way, ways
from ..comparing.layers import GAIN, compare_layer, level_tokens, stand_in_norm
from ..comparing.trials import Specification
from ..comparing.versions import DesignChoices, Version, designs
from ..report import Unlike
from .masks import causal
from .multi_head import FAULTS, MASK_SHAPES, OFFERS, multi_head, own_mask

Sublayer = Callable[[Tensor], Tensor]
ACTIVATIONS: dict[str, Sublayer] = {
    "gelu": functional.gelu,
    "silu": functional.silu,
    "gated:silu": lambda x: functional.silu(x) * x,
    "gated:gelu": lambda x: functional.gelu(x) * x,
    "leaky": functional.leaky_relu,
}
ENCODER_OFFERS = {**OFFERS, "key": ["x"], "value": ["x"], None: ["mask", "x"]}
DECODER_OFFERS: Offers = {
    **OFFERS,
    None: ["context", "causal", "mask", "x"],
    "causal": ["causal"],
    "self_mask": ["causal"],
    "mask": ["causal", "mask"],
    "padding_mask": ["mask", "causal"],
}
DECODER_SHAPES = {"causal": CAUSAL_SHAPES, "mask": PADDING_SHAPES}
STUB_MASK = {"mask": ("batch 1 1 key", "look")}
ENCODER_WAY = Way({"x": "x", "mask": "mask"}, STUB_MASK)
DECODER_WAY = Way({"x": "x", "memory": "context", "source_mask": "mask"}, STUB_MASK)


def block(first: Tensor, attentions: Mapping[str, Sublayer], version: Version) -> Tensor:
    """LayerNorm(x + Sublayer(x)) for each attention, and then for the feed-forward network, with levelled weights."""

    def feed_forward(x: Tensor) -> Tensor:
        activation = next((each for name, each in ACTIVATIONS.items() if version.uses(name)), torch.relu)
        hidden = GAIN * version.pick(x, {"feed_stale": first})
        output = GAIN * (hidden if version.has("no_relu") else activation(hidden))
        return output.relu() if version.has("relu_last") else output

    x, places = first, count()
    for name, sublayer in {**attentions, "feed": feed_forward}.items():
        # A fault such as "no_norm:feed" is in that sublayer alone.
        skipped = "cross_skipped" if name == "cross" else f"no_sublayer:{name}"
        if version.has(skipped):
            continue
        norm: Sublayer = torch.clone
        if not version.has("no_norm", f"no_norm:{name}"):
            place = next(places)
            norm = partial(stand_in_norm, version.pick(place, {"one_norm": 0, "one_norm:last": min(place, 1)}))
        if version.has(f"{skipped}:normed"):
            continue
        sublayer = version.pick(sublayer, {f"{skipped}:zero": torch.zeros_like})
        residual = first if version.has("residual_stale", f"residual_stale:{name}") else x
        residual = norm(x) if version.has("residual_normed", f"residual_normed:{name}") else residual
        residual = torch.zeros_like(x) if version.has("no_residual", f"no_residual_{name}") else residual
        if version.has("norm_before_sum", f"norm_before_sum:{name}"):
            x = residual + norm(sublayer(x))
        elif version.uses("pre_norm"):
            x = residual + sublayer(norm(x))
        else:
            x = norm(residual + sublayer(x))
    return x


def encoder_block(given: Given, version: Version) -> Tensor:
    return block(given["x"], {"attention": lambda x: multi_head(x, x, x, own_mask(given, version), version)}, version)


def decoder_block(given: Given, version: Version) -> Tensor:
    memory, source = given["context"], given["mask"]

    def attend_to_self(x: Tensor) -> Tensor:
        mask = causal(given["causal"].shape, version)
        mask = mask & source if version.has("source_mask_on_target:both") else mask
        return multi_head(x, x, x, version.pick(mask, {"source_mask_on_target": source}), version)

    def attend_to_memory(x: Tensor) -> Tensor:
        queries = version.pick(x, {"cross_sides_swapped": memory, "cross_stale_queries": given["x"]})
        keys = x if version.has("cross_sides_swapped", "cross_from_target", "cross_from_target:keys") else memory
        values = x if version.has("cross_sides_swapped", "cross_from_target", "cross_from_target:values") else memory
        wrong = {
            "cross_causal": given["causal"],
            "cross_causal:both": source.tril(),
            "cross_unmasked": source[..., :1] | True,
            "mask_inverted:source": ~source,
        }
        return multi_head(queries, keys, values, version.pick(source, wrong), version)

    return block(given["x"], {"attention": attend_to_self, "cross": attend_to_memory}, version)


# With the faults of the attention inside it, there would be too many pairs to try.
ENCODER = Specification(encoder_block, level_tokens, "hint.block", paired=lambda fault: fault not in FAULTS)
DECODER = Specification(decoder_block, level_tokens, "hint.block", paired=lambda fault: fault not in FAULTS)


def check_encoder_block(answer: Answer, build: Build) -> DesignChoices:
    allowed = designs(["pre_norm"], [] if answer.strict else ["causal"], list(ACTIVATIONS))
    tried = [ENCODER_WAY] if answer.strict else ways(build.module, ENCODER_OFFERS, MASK_SHAPES)
    _, design = compare_layer(build, "encoder_block", tried, ENCODER, allowed, answer.strict)
    return design & {"pre_norm"}


def check_decoder_block(answer: Answer, build: Build) -> DesignChoices:
    allowed = designs(["pre_norm"], list(ACTIVATIONS))
    tried = [DECODER_WAY] if answer.strict else ways(build.module, DECODER_OFFERS, DECODER_SHAPES, ("x", "context"))
    if not tried:
        raise Unlike
    _, design = compare_layer(build, "decoder_block", tried, DECODER, allowed, answer.strict)
    return design & {"pre_norm"}
