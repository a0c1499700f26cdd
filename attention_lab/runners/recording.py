"""Keeps what goes by the tap in one forward pass, and sorts it into the arrays of a Run."""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
import torch
from torch import Tensor

from attention_lab.model import Site
from attention_lab.runners.long_attention import LongAttention
from attention_lab.runs.attention import Attention, Details
from attention_lab.runs.sentence import Sentence

FEW_WEIGHTS = 2_000_000
"""Up to this many are worked out at once. Past it, a Run keeps the queries and keys instead, if it has them."""

LOGITS = ("output", None, "logits")
"""Where a recording has the model's output."""

Projection = tuple[Tensor, Tensor | None]
"""W_O as [heads × d_k, d_model], and its bias."""


def as_array(tensor: Tensor) -> np.ndarray:
    """Return the tensor for a Run, whose numbers are float32 whatever the model's are."""
    return (tensor.detach().float() if tensor.is_floating_point() else tensor).cpu().numpy()


class Recorder:
    """A listener that keeps the tensors with these names in `seen`. With no names, it keeps all."""

    def __init__(self, *names: str) -> None:
        self._names = names
        self._last_mask: Tensor | None = None
        self.seen: dict[tuple[str, int | None, str], Any] = {}

    def __call__(self, site: Site, x: Any) -> Any:
        if site.name == "final_mask":
            # A wrapped model may block more cells after its softmax.
            site = site._replace(name="mask")
        if site.name == "fused":
            return x and bool(self._names) and not {"scores", "weights"}.intersection(self._names)
        if site.name == "mask" and (last := self._last_mask) is not None and _same(last, x):
            # Layers share one mask where they can: a long text's is many megabytes.
            self.seen[site] = last
        elif not self._names or site.name in self._names:
            # A model may add to its state in place.
            self.seen[site] = x.clone() if site.name == "state" else x
            self._last_mask = x if site.name == "mask" else self._last_mask
        return x

    def states(self) -> dict[str, list[Tensor]]:
        """Return, by stack, the first copy's input to it and then each layer's output."""
        found: dict[str, list[Tensor]] = {}
        for (stack, _, name), x in self.seen.items():
            if name == "state":
                found.setdefault(stack, []).append(x[0])
        return found

    def attention(
        self,
        kind: str,
        on: np.ndarray,
        queries: Sentence,
        keys: Sentence,
        projection: Callable[[str, int], Projection] | None = None,
    ) -> Attention:
        """Return the first copy's attention of that kind. With `projection`, which gives W_O, it has its details."""
        layers = range(len(on))

        def stacked(name: str) -> np.ndarray:
            return as_array(torch.stack([self.seen[kind, layer, name][0] for layer in layers]))

        def each_layer(name: str) -> list[Tensor]:
            return [self.seen[kind, layer, name][0].float() for layer in layers]

        masks: list[Tensor] = []
        for mask in (self.seen[kind, layer, "mask"] for layer in layers):
            mask = mask[(None,) * (4 - mask.ndim)][0]
            mask = mask[:1] if len(mask) > 1 and (mask == mask[:1]).all() else mask
            masks.append(next((each for each in masks[-2:] if _same(each, mask)), mask))
        if (kind, 0, "weights") not in self.seen:
            kept = {name: each_layer(name) for name in "qkv"}
            long = LongAttention(on, queries, keys, masks=masks, divisor=self.seen[kind, 0, "divisor"], **kept)
            return long if prod(long.shape) > FEW_WEIGHTS else Attention(long.weights, long.mask, on, queries, keys)
        weights = stacked("weights")
        shared = all(mask is masks[0] for mask in masks)
        mask = as_array(torch.stack(torch.broadcast_tensors(*masks[: 1 if shared else None])))
        details = None
        if projection:
            matrices, biases = zip(*(projection(kind, layer) for layer in layers), strict=True)
            filled = [matrices[0].new_zeros(matrices[0].size(1)) if bias is None else bias for bias in biases]
            added = stacked("position_bias") if (kind, 0, "position_bias") in self.seen else None
            details = Details(
                **{name: stacked(name) for name in ("q", "k", "v", "heads")},
                scores=stacked("scores") if added is None else stacked("scores") + added,
                divisor=self.seen[kind, 0, "divisor"],
                w_o=as_array(torch.stack([matrix.unflatten(0, (on.shape[1], -1)) for matrix in matrices])),
                bias=as_array(torch.stack(filled)),
                position_bias=added,
            )
        return Attention(weights, np.broadcast_to(mask, weights.shape), on, queries, keys, details)


def _same(mask: Tensor, other: Tensor) -> bool:
    return mask.is_set_to(other) or torch.equal(mask, other)
