"""Keeps what goes by the tap in one forward pass, and sorts it into the arrays of a Run."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from attention_lab.model import Site
from attention_lab.runs.attention import Attention, Details
from attention_lab.runs.sentence import Sentence

Projection = tuple[Tensor, Tensor | None]
"""W_O as [heads × d_k, d_model], and its bias."""


def as_array(tensor: Tensor) -> np.ndarray:
    """NumPy has no bfloat16, and a Run is float32 whatever the model is."""
    return (tensor.detach().float() if tensor.is_floating_point() else tensor).cpu().numpy()


class Recorder:
    """A listener that keeps the tensors with these names in `seen`. With no names, it keeps all."""

    def __init__(self, *names: str) -> None:
        self._names = names
        self.seen: dict[tuple[str, int | None, str], Any] = {}

    def __call__(self, site: Site, x: Any) -> Any:
        if site.name == "final_mask":
            # A wrapped model may block more cells after its softmax.
            site = site._replace(name="mask")
        if not self._names or site.name in self._names:
            # A model may add to its state in place.
            self.seen[site] = x.clone() if site.name == "state" else x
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

        weights = stacked("weights")
        masks = [mask[(None,) * (4 - mask.ndim)][0] for mask in (self.seen[kind, layer, "mask"] for layer in layers)]
        # A mask that layers or heads share is stored once.
        shared = all(mask is masks[0] or torch.equal(mask, masks[0]) for mask in masks[1:])
        masks = [mask[:1] if len(mask) > 1 and (mask == mask[:1]).all() else mask for mask in masks]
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
