"""Attention that is kept as its queries and keys. A long text has billions of weights, and a person looks at few."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from math import prod

import numpy as np
import torch
from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import InputError, masked_softmax
from attention_lab.runs.attention import Attention, Details, Flags, Floats, RowDetails
from attention_lab.runs.ranges import Shape
from attention_lab.runs.sentence import Sentence

MOST_WEIGHTS, SHORT_TEXT = 100_000_000, 512
"""No call hands out more weights than this at once, but for those of a text of up to SHORT_TEXT tokens."""


def fits(shape: Sequence[int]) -> bool:
    """Whether an array of weights of that shape, whose last axis is the keys, may be handed out."""
    return shape[-1] <= SHORT_TEXT or prod(shape) <= MOST_WEIGHTS


class LongAttention(Attention):
    """Works out the weights that are asked for. Each of `q`, `k`, `v` and `masks` has a tensor for each layer.

    `q` is [head, query, d_k]. `k` and `v` are [head, key, d_k], with fewer heads where neighbouring heads share keys.
    A mask broadcasts to [head, query, key].
    """

    q: Sequence[Tensor]
    k: Sequence[Tensor]
    v: Sequence[Tensor]
    masks: Sequence[Tensor]
    divisor: float

    def __init__(self, on: Flags, queries: Sentence, keys: Sentence, **kept: object) -> None:
        vars(self).update(on=on, queries=queries, keys=keys, **kept)

    def __repr__(self) -> str:
        return f"LongAttention({self.shape})"

    @property
    def shape(self) -> Shape:
        return Shape(len(self.on), self.on.shape[1], len(self.queries), len(self.keys))

    @property
    def may_grow(self) -> int:
        """The bytes that it takes on when `weights` is first read."""
        return 4 * prod(self.shape) if fits(self.shape) else 0

    @cached_property
    def weights(self) -> Floats:
        return self._rows(slice(None), self.shape.query)

    @cached_property
    def mask(self) -> Flags:
        shared = all(each is self.masks[0] for each in self.masks)
        if not shared:
            self._require_room(self.shape)
        masks = torch.broadcast_tensors(*self.masks[: 1 if shared else None])
        return np.broadcast_to((masks[0][None] if shared else torch.stack(masks)).cpu().numpy(), self.shape)

    @property
    def has_blind_row(self) -> bool:
        return not all(mask.any(dim=-1).all() for mask in {id(each): each for each in self.masks}.values())

    @property
    def arithmetic(self) -> Details:
        self._require_room(self.shape)
        return super().arithmetic

    def rows(self, queries: Iterable[int]) -> Floats:
        return self._rows(rows := self._checked_rows(queries), len(rows))

    def head(self, layer: int, head: int) -> Floats:
        self._check(layer=layer, head=head)
        return masked_softmax(self._scores(layer, head, slice(None)), self._mask(layer, head)).cpu().numpy()

    def layers(self, part: slice) -> "LongAttention":
        kept = {name: getattr(self, name)[part] for name in ("q", "k", "v", "masks")}
        return LongAttention(self.on[part], self.queries, self.keys, divisor=self.divisor, **kept)

    def row_details(self, layer: int, head: int, query: int) -> RowDetails:
        """Its `output` is weights @ v, and so not a patch or a mean that stands in for that."""
        k, v = (self._shared(each, layer, head) for each in (self.k, self.v))
        scores, mask = self._scores(layer, head, slice(query, query + 1))[0], self._mask(layer, head)[query]
        weights = masked_softmax(scores, mask)
        tensors = self.q[layer][head, query], k, v, scores, mask, weights, weights @ v * bool(self.on[layer, head])
        return RowDetails._make([*(each.cpu().numpy() for each in tensors), self.divisor, None])

    def _shared(self, layers: Sequence[Tensor], layer: int, head: int) -> Tensor:
        """Return the keys or the values that this head reads."""
        return layers[layer][head * len(layers[layer]) // len(self.q[layer])]

    def _scores(self, layer: int, head: int, rows: slice) -> Tensor:
        return self.q[layer][head, rows] / self.divisor @ self._shared(self.k, layer, head).T

    def _mask(self, layer: int, head: int) -> Tensor:
        return self.masks[layer].expand(self.shape[1:])[head]

    def _rows(self, rows: slice | list[int], count: int) -> Floats:
        self._require_room(shape := self.shape._replace(query=count))
        weights = np.empty(shape, dtype=np.float32)
        for layer, (q, k, mask) in enumerate(zip(self.q, self.k, self.masks, strict=True)):
            # The heads that share a head of keys go through one product, so the keys are not repeated.
            scores = (q[:, rows] / self.divisor).reshape(len(k), -1, k.size(-1)) @ k.mT
            mask = mask[:, rows] if mask.size(1) > 1 else mask
            weights[layer] = masked_softmax(scores.view(shape[1:]), mask).cpu().numpy()
        return weights

    def _require_room(self, shape: Shape) -> None:
        if not fits(shape):
            raise InputError(say("error.too_many_weights", count=prod(shape), limit=MOST_WEIGHTS))
