"""Brings to the tap the attention and the states of a model that knows nothing of it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextvars import copy_context
from typing import Any

import torch
from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import InputError, listening, masked_softmax, now_in, tap
from attention_lab.runners.recording import LOGITS, Recorder

from .operations import Operation
from .products import Product
from .sites import AttentionSite, open_cells
from .states import States
from .tracker import Scores, Softmax, Tracker

Sites = Sequence[AttentionSite | None]
"""An entry for each softmax of a pass: None where it is not attention."""
Seen = dict[tuple[str, int | None, str], Tensor]
"""The tensors of one pass, by kind of attention, layer and name."""


class Capture(Tracker):
    """One pass over a batch of `copies`. `show(kind, name, x)` takes the place of `tap(name, x)`."""

    def __init__(
        self,
        sites: Sites,
        copies: int = 1,
        states: States | None = None,
        show: Callable[[str, str, Any], Any] = lambda kind, name, x: tap(name, x),
    ) -> None:
        super().__init__()
        self.sites, self.copies, self.show = sites, copies, show
        self.states = states or {}
        self._state_makers = {address[2] for address in self.states}
        # A wrapped module runs in a context of its own, which has neither the listeners nor the reader's language.
        self._context = copy_context()
        self._other_path = say("wrap.other_path")
        self._waiting: dict[int, tuple[Tensor, Tensor]] = {}
        self._parts: defaultdict[tuple[str, int, str], dict[int, Tensor]] = defaultdict(dict)
        self._divisors: dict[str, float] = {}

    def run(self, forward: Callable[..., Tensor], *inputs: Tensor) -> Tensor:
        with self:
            output = forward(*inputs)
        if self._waiting or self.count != len(self.sites):
            raise InputError(self._other_path)
        return output

    def made(self, operation: Operation, tensors: list[Tensor], result: Tensor) -> Tensor:
        if operation.name not in self._state_makers or not (state := self.states.get(self.address(operation.name))):
            return result
        stack, layer, width = state
        if result.size(-1) != width:
            raise InputError(self._other_path)
        shown = self._tap(stack, layer, "state", given := result.reshape(1, -1, width).float())
        return result if shown is given else shown.reshape(result.shape).to(result.dtype)

    def weights(self, softmax: Softmax, result: Tensor) -> Tensor:
        if softmax.index >= len(self.sites):
            raise InputError(self._other_path)
        if not (site := self.sites[softmax.index]):
            return result
        # A mask with an axis too many can broadcast, and add that axis to the scores.
        if result.ndim != site.step.result.ndim:
            raise InputError(self._other_path)
        scores = site.arrange(softmax.input, self.copies)
        if site.score_letters and isinstance(softmax.given, Scores):
            q, k = site.queries_and_keys(softmax.given, self.copies)
            # A Run has one divisor for a kind. If a later layer divides by more, that counts as part of its q.
            divisor = self._divisors.setdefault(site.kind, softmax.given.divisor)
            q = q * (divisor / softmax.given.divisor)
            plain, operands = q @ k.mT / divisor, {"q": q, "k": k}
        else:
            plain, operands, divisor = torch.zeros_like(scores), {"q": scores[..., :0]}, 1.0
        own = open_cells(scores - plain, site.arrange(result, self.copies))
        added = (scores - plain).masked_fill(~own, 0)
        for name, each in operands.items():
            self._tap_heads(site, name, each)
        mask = self._tap_heads(site, "mask", own)
        sharpening = divisor / self._context.run(tap, "divisor", divisor)
        edited = self._tap_heads(site, "scores", plain * sharpening)
        edited = edited + (self._tap_heads(site, "position_bias", added) if site.biased else added)
        if sharpening != 1 or not torch.equal(mask, own) or not torch.equal(edited, plain + added):
            restored = (site.restore(each, result).movedim(softmax.axis, -1) for each in (edited, mask))
            result = masked_softmax(*restored).movedim(-1, softmax.axis).contiguous().to(result.dtype)
        self._waiting[softmax.index] = mask, site.arrange(result, self.copies) == 0
        return result

    def mixed(self, softmax: Softmax, product: Product, side: int, result: Tensor) -> Tensor:
        if not (site := self.sites[softmax.index]):
            return result
        weights = site.arrange(product.operands[side].reshape(softmax.input.shape), self.copies)
        if softmax.index in self._waiting:
            mask, were_zero = self._waiting.pop(softmax.index)
            # What counts is what meets the values: a model may mask its weights after the softmax.
            if not torch.equal(final := mask & ((weights != 0) | were_zero), mask):
                self._tap_heads(site, "final_mask", final)
            self._tap_heads(site, "weights", weights)
            self._tap_heads(site, "v", site.values(product, side, self.copies))
        order = site.output_order(product, side)
        heads = self._tap_heads(site, "heads", result.permute(order).reshape(*weights.shape[:3], -1).float())
        edited = torch.empty_like(result)
        edited.permute(order).copy_(heads.reshape(result.permute(order).shape))
        return edited

    def _tap(self, kind: str, layer: int | None, name: str, x: Any) -> Any:
        self._context.run(now_in, kind, layer)
        return self._context.run(self.show, kind, name, x)

    def _tap_heads(self, site: AttentionSite, name: str, x: Tensor) -> Tensor:
        """Listeners expect all of a layer's heads. Heads that are yet to come are zeros."""
        if len(site.heads) == site.layer_heads:
            return self._tap(site.kind, site.layer, name, x.clone())
        parts = self._parts[site.kind, site.layer, name]
        parts[site.heads.start] = x
        to_come = x.new_zeros(len(x), site.layer_heads - site.heads.stop, *x.shape[2:])
        whole = torch.cat([*(part for start, part in parts.items() if start <= site.heads.start), to_come], dim=1)
        return self._tap(site.kind, site.layer, name, whole)[:, site.heads]


def recorded(forward: Callable[..., Tensor], sites: Sites, inputs: Sequence[Tensor]) -> Seen:
    """Return every tensor of one unedited pass. The model's own is under LOGITS."""
    with listening(recorder := Recorder()):
        output = Capture(sites, copies=len(inputs[0])).run(forward, *inputs)
    return recorder.seen | {LOGITS: output}
