"""Brings to the tap the attention of a model that knows nothing of it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import InputError, listening, masked_softmax, now_in, tap
from attention_lab.runners.recording import Recorder

from .following import Following, Softmax
from .products import Product
from .sites import AttentionSite, open_cells
from .tapping import Tapping

Place = tuple[str, int | None, str]
OUTPUT: Place = ("output", None, "logits")


class Capture(Following):
    """One forward pass. `sites` has an entry for each softmax of the pass: None where it is not attention.

    The batch is `copies` long, unless a `tapping` says more.
    """

    def __init__(self, sites: Sequence[AttentionSite | None], copies: int = 1, tapping: Tapping | None = None) -> None:
        super().__init__()
        self.sites, self.tapping = sites, tapping or Tapping(copies)
        self.batch = self.tapping.batch
        self._waiting: dict[int, dict[str, Tensor]] = {}
        self._parts: defaultdict[tuple[str, int, str], dict[int, Tensor]] = defaultdict(dict)
        self._divisors: dict[str, float] = {}
        self._depth, self._is_wrapped = 0, tapping is not None

    def __enter__(self) -> "Capture":
        self._depth += 1
        self._mute()
        return super().__enter__()

    def __exit__(self, failure: Any, *rest: Any) -> None:
        super().__exit__(failure, *rest)
        self._depth -= 1
        if self._is_wrapped and not self._depth:
            now_in("")
        if not self._depth and not failure and (self._waiting or self.count != len(self.sites)):
            raise InputError(say("wrap.other_path"))

    def weights(self, softmax: Softmax, result: Tensor) -> Tensor:
        if softmax.index >= len(self.sites):
            raise InputError(say("wrap.other_path"))
        if not (site := self.sites[softmax.index]):
            return result
        now_in(site.kind, site.layer)
        scores = site.arrange(softmax.input, self.batch)
        q, k, plain, divisor = scores[..., :0], None, torch.zeros_like(scores), 1.0
        if site.score_axes and softmax.scores:
            q, k = site.queries_and_keys(softmax.scores, self.batch)
            # A Run has one divisor for a kind. If a later layer divides by more, that counts as part of its q.
            divisor = self._divisors.setdefault(site.kind, softmax.scores.divisor)
            q = q * (divisor / softmax.scores.divisor)
            plain = q @ k.mT / divisor
        own = open_cells(scores - plain, site.arrange(result, self.batch))
        added = (scores - plain).masked_fill(~own, 0)
        self._tap(site, "q", q)
        if k is not None:
            self._tap(site, "k", k)
        mask, sharpening = self._tap(site, "mask", own), divisor / tap("divisor", divisor)
        edited = self._tap(site, "scores", plain * sharpening)
        edited = edited + (self._tap(site, "position_bias", added) if site.biased else added)
        if sharpening != 1 or not torch.equal(mask, own) or not torch.equal(edited, plain + added):
            restored = (site.restore(each, result).movedim(softmax.axis, -1) for each in (edited, mask))
            result = masked_softmax(*restored).movedim(-1, softmax.axis).contiguous().to(result.dtype)
        self._waiting[softmax.index] = {"mask": mask, "weights": site.arrange(result, self.batch).clone()}
        self._mute()
        return result

    def mixed(self, softmax: Softmax, product: Product, side: int, result: Tensor) -> Tensor:
        if not (site := self.sites[softmax.index]):
            return result
        now_in(site.kind, site.layer)
        weights = site.arrange(product.operands[side].reshape(softmax.input.shape), self.batch)
        if seen := self._waiting.pop(softmax.index, None):
            # What counts is what meets the values: a model may mask its weights after the softmax.
            if not torch.equal(mask := seen["mask"] & ((weights != 0) | (seen["weights"] == 0)), seen["mask"]):
                self._tap(site, "final_mask", mask)
            self._tap(site, "weights", weights)
            self._tap(site, "v", site.values(product, side, self.batch))
        order = _output_order(site, product, side)
        ordered = result.permute(order)
        heads = self._tap(site, "heads", ordered.reshape(*weights.shape[:3], -1).float())
        self._mute()
        back = sorted(range(len(order)), key=order.__getitem__)
        return torch.empty_like(result).copy_(heads.reshape(ordered.shape).permute(back))

    def _mute(self) -> None:
        """A wrapped module may be built from model/'s own parts, whose taps would show and edit each tensor twice."""
        if self._is_wrapped:
            now_in(None)

    def _tap(self, site: AttentionSite, name: str, x: Tensor) -> Tensor:
        """Listeners expect all of a layer's heads. Heads that are yet to come are zeros."""
        parts = self._parts[site.kind, site.layer, name]
        parts[site.heads.start] = x
        to_come = x.new_zeros(len(x), site.layer_heads - site.heads.stop, *x.shape[2:])
        whole = torch.cat([*(part for start, part in parts.items() if start <= site.heads.start), to_come], dim=1)
        return self.tapping(site.kind, name, whole)[:, site.heads]


def _output_order(site: AttentionSite, product: Product, side: int) -> list[int]:
    """Return the permutation that puts the axes of weights × values in the order batch and head, query, feature."""
    first = [name for name in product.axes[side] if name in product.result and name not in site.weight_axes]
    first.append(site.weight_axes[0])
    return [product.result.index(name) for name in (*first, *(name for name in product.result if name not in first))]


@torch.no_grad()
def recorded(
    forward: Callable[..., Tensor], sites: Sequence[AttentionSite | None], inputs: Sequence[Tensor]
) -> dict[Place, Tensor]:
    """Return every tensor of one unedited pass, by kind, layer and name. The model's own is under OUTPUT."""
    with listening(recorder := Recorder()), Capture(sites, tapping=Tapping(1)):
        output = forward(*inputs)
    return recorder.seen | {OUTPUT: output}
