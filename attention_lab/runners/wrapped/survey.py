"""Finds a model's attention, from two trial passes of different lengths."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod

import torch
from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.recording import LOGITS, Projection
from attention_lab.runs.intervention import Intervention

from .capture import Seen, Sites, recorded
from .operations import Repeatable
from .sites import KINDS, AttentionSite, axes_of_tokens, find_sites
from .trace import Linear, Trace, TraceStep


class NoAttention(InputError):
    """No softmax has two axes that grow with the input."""


@dataclass(frozen=True, eq=False)
class Layout:
    """Where a model's attention is, and the two trial passes that showed it."""

    sites: Sites
    extra: int
    """How many tokens of its own, such as a learned [CLS], the model adds to the source."""
    trace: Trace
    other_trace: Trace
    fixed: Sequence[int]
    seen: Seen
    """What the tap showed of the first trial."""
    linears: Mapping[tuple[str, int], Linear]
    """W_O, by kind and layer, where it was found."""

    def of(self, *kinds: str) -> list[AttentionSite]:
        return [site for site in self.sites if site and site.kind in (kinds or KINDS)]

    @property
    def sizes(self) -> dict[str, tuple[int, int]]:
        return {kind: (sites[-1].layer + 1, sites[-1].layer_heads) for kind in KINDS if (sites := self.of(kind))}

    @property
    def scaled(self) -> bool:
        return any(site.divisor != 1 for site in self.of())

    @property
    def detailed(self) -> bool:
        """Whether every layer has Q, K and W_O, and those of one kind have one size."""
        shapes = {(kind, each.weight.shape) for (kind, _), each in self.linears.items()}
        whole = all(site.divisor and (site.kind, site.layer) in self.linears for site in self.of())
        return whole and len(shapes) == len(self.sizes)

    @cached_property
    def scrambles(self) -> list[tuple[TraceStep, int, int]]:
        """The reshapes that deal one token's numbers out among several, with the tokens' axis before and after.

        A reshape keeps tokens whole exactly when as many rows come before the tokens' axis afterwards as did before.
        """
        sizes = [length + self.extra * (not side) for side, length in enumerate(self.fixed)]
        others = {step.address: step for step in self.other_trace.steps}
        found = []
        for step in (step for step in self.trace.named("view", "reshape") if step.result.is_floating_point()):
            other = others.get(step.address, step)
            before, after = step.tensors[0].shape, step.result.shape
            match (
                axes_of_tokens(before, other.tensors[0].shape, sizes),
                axes_of_tokens(after, other.result.shape, sizes),
            ):
                case [old], [new] if before[old] == after[new] and prod(before[:old]) != prod(after[:new]):
                    found.append((step, old, new))
        return found

    def check(self, intervention: Intervention) -> None:
        """Refuse the edits that a Capture could not get right."""
        if not intervention.scaling and not all(site.divisor for site in self.of()):
            raise InputError(say("wrap.no_divisor"))
        lifted = ["decoder"] if intervention.sees_future else []
        lifted += [] if intervention.padding_mask else ["encoder", "cross"]
        if lifted and any(site.biased for site in self.of(*lifted)):
            raise InputError(say("wrap.fixed_mask"))

    def projection(self, kind: str, layer: int) -> Projection:
        return self.linears[kind, layer].projection

    def as_decoder(self) -> "Layout":
        """Call every site a decoder's. `survey` takes any model with one input for an encoder."""
        sites = [site and replace(site, kind="decoder") for site in self.sites]
        return replace(self, sites=sites, linears={("decoder", at): each for (_, at), each in self.linears.items()})


@torch.no_grad()
def survey(forward: Callable[..., Tensor], trials: Sequence[Sequence[Tensor]], fixed: Sequence[int] = ()) -> Layout:
    """`trials` are two sets of [1, length] ids that differ in every length, unless the lengths are `fixed`."""
    first, second = (Trace(inputs).run(forward) for inputs in trials)
    if first.unseen_attention:
        raise InputError(say("wrap.flex_import", line=first.unseen_attention))
    if first.count != second.count:
        raise InputError(say("wrap.stepwise"))
    if not any(sites := find_sites(first, second, fixed)):
        raise NoAttention(say("wrap.no_attention"))
    extra = _extra_tokens([site for site in sites if site], (first, second), fixed)
    with Repeatable():
        plain = forward(*trials[0])
    seen = recorded(forward, sites, trials[0])
    if not _agree(plain, seen[LOGITS]):
        with Repeatable():
            key = "wrap.changed" if _agree(plain, forward(*trials[0])) else "wrap.random"
        raise InputError(say(key, by=f"{float((plain - seen[LOGITS]).abs().max()):.2g}"))
    matrices = {(site.kind, site.layer): _output_matrix(site, seen, first) for site in sites if site}
    linears = {place: linear for place, linear in matrices.items() if linear}
    return Layout(sites, extra, first, second, fixed, seen, linears)


def _agree(one: Tensor, other: Tensor) -> bool:
    share = max(1e-3, 8 * torch.finfo(one.dtype).eps)
    largest = float(one.nan_to_num(0, 0, 0).abs().max())
    return one.shape == other.shape and torch.allclose(one, other, rtol=0, atol=share * largest, equal_nan=True)


def _extra_tokens(sites: Sequence[AttentionSite], traces: Sequence[Trace], fixed: Sequence[int]) -> int:
    """Return how many tokens the model adds, after checking that each row and column can be labelled."""
    extras = set()
    for trace in traces:
        lengths = fixed or [each.size(1) for each in trace.inputs]
        for site in sites:
            shape = trace.softmaxes[site.softmax.index].step.result.shape
            for axis, of_target in zip(site.axes, (site.kind != "encoder", site.kind == "decoder"), strict=True):
                extra = shape[axis] - lengths[of_target]
                extras |= set() if of_target else {extra}
                if extra < 0 or len(extras) > 1 or (of_target and extra):
                    given = " + ".join(map(str, lengths))
                    raise InputError(say("wrap.other_tokens", line=site.step.line, shape=list(shape), lengths=given))
    return max(extras, default=0)


def _output_matrix(site: AttentionSite, seen: Seen, trace: Trace) -> Linear | None:
    """Return W_O: the first matrix after that site whose result is what it makes of the layer's heads, side by side."""
    merged = seen[site.kind, site.layer, "heads"][0].transpose(0, 1).flatten(1)
    for linear in (each for each in trace.linears if each.step.origin & site.step.mark):
        (matrix, bias), result = linear.projection, linear.step.result
        if len(matrix) == merged.size(1) and result.numel() == len(merged) * matrix.size(1):
            expected = merged @ matrix + (0 if bias is None else bias)
            if _agree(result.reshape(expected.shape), expected.to(result.dtype)):
                return linear
    return None
