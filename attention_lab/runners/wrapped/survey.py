"""Finds a model's attention, from two trial passes of different lengths."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from math import prod

import torch
from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.recording import Projection
from attention_lab.runs.intervention import Intervention

from .capture import OUTPUT, recorded
from .following import Following, Softmax
from .operations import Steady, users_line
from .products import Product
from .sites import Site, open_cells
from .watching import Linear, Reshape, Watching, scrambles, token_axes

KINDS = ("encoder", "decoder", "cross")
Forward = Callable[..., Tensor]
"""From [1, length] ids, or a source's and a target's, to the model's output."""


@dataclass(frozen=True, eq=False)
class Layout:
    sites: Sequence[Site | None]
    """An entry for each softmax of a pass."""
    extra: int
    """How many tokens of its own, such as a learned [CLS], the model adds to the source."""
    linears: Mapping[tuple[str, int], Linear]
    """W_O, by kind and layer, where it was found."""
    scrambles: Sequence[Reshape]
    watched: Watching
    outputs: tuple[Tensor, Tensor]
    """Of the two trials. `watched` is of the first."""

    def of(self, *kinds: str) -> list[Site]:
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
        for kind in self.sizes:
            sites = self.of(kind)
            if not all(site.divisor for site in sites):
                return False
            linears = [self.linears.get((kind, site.layer)) for site in sites]
            if len({each and each.weight.shape for each in linears}) > 1 or not linears[0]:
                return False
        return True

    def check(self, intervention: Intervention) -> None:
        """Refuses the edits that a Capture could not get right."""
        if not intervention.scaling and not all(site.divisor for site in self.of()):
            raise InputError(say("wrap.no_divisor"))
        lifted = ["decoder"] if intervention.sees_future else []
        lifted += [] if intervention.padding_mask else ["encoder", "cross"]
        if lifted and any(site.biased for site in self.of(*lifted)):
            raise InputError(say("wrap.fixed_mask"))

    def projection(self, kind: str, layer: int) -> Projection:
        linear = self.linears[kind, layer]
        weight = linear.weight.detach().float()
        return weight.T if linear.transposed else weight, None if linear.bias is None else linear.bias.detach().float()

    def as_decoder(self) -> "Layout":
        """For a model with one input, which `survey` takes for an encoder."""
        sites = [site and replace(site, kind="decoder") for site in self.sites]
        return replace(self, sites=sites, linears={("decoder", at): each for (_, at), each in self.linears.items()})


class Trial(Following):
    """One pass, with every softmax in it and the first product that used each."""

    def __init__(self, forward: Forward, inputs: Sequence[Tensor]) -> None:
        super().__init__()
        self.lengths = [each.size(1) for each in inputs]
        self.softmaxes: list[tuple[Softmax, Tensor, str]] = []
        self.uses: dict[int, tuple[Product, int]] = {}
        self.watched = Watching(inputs)
        with self.watched, self:
            self.output = forward(*inputs)

    def weights(self, softmax: Softmax, result: Tensor) -> Tensor:
        self.softmaxes.append((softmax, result, users_line()))
        return result

    def weighed(self, softmax: Softmax, product: Product, side: int) -> Tensor:
        self.uses.setdefault(softmax.index, (product, side))
        return product.operands[side]


@torch.no_grad()
def survey(forward: Forward, trials: Sequence[Sequence[Tensor]]) -> Layout:
    """`trials` are two sets of inputs, which differ in every length. Raises InputError unless capture is harmless."""
    with Steady():
        plain, again = forward(*trials[0]), forward(*trials[0])
    if not _agree(plain, again):
        raise InputError(say("wrap.random"))
    first, second = (Trial(forward, inputs) for inputs in trials)
    if first.count != second.count:
        raise InputError(say("wrap.stepwise"))
    found = {index: site for index in range(first.count) if (site := _site(index, first, second))}
    if not found:
        raise InputError(say("wrap.no_attention"))
    extra = _extra_tokens(found, first, second)
    found = _in_layers(found, first)
    sites = [found.get(index) for index in range(first.count)]
    seen = recorded(forward, sites, trials[0])
    if not _agree(plain, captured := seen[OUTPUT]):
        raise InputError(say("wrap.changed", by=f"{float((plain - captured).abs().max()):.2g}"))
    linears = {
        (kind, layer or 0): linear
        for (kind, layer, name), heads in seen.items()
        if name == "heads" and (linear := _reader_of(heads, first.watched))
    }
    outputs = first.output, second.output
    return Layout(sites, extra, linears, scrambles(first.watched, second.watched), first.watched, outputs)


def _agree(one: Tensor, other: Tensor) -> bool:
    share = max(1e-3, 8 * torch.finfo(one.dtype).eps)
    largest = float(one.nan_to_num(0, 0, 0).abs().max())
    return one.shape == other.shape and torch.allclose(one, other, rtol=0, atol=share * largest, equal_nan=True)


def _site(index: int, first: Trial, second: Trial) -> Site | None:
    """Attention is a softmax with two axes of tokens. A router's, a pooling's and the output's have one."""
    softmax, _, line = first.softmaxes[index]
    shape = softmax.input.shape
    tokens = token_axes(shape, second.softmaxes[index][0].input.shape)
    if len(tokens) == 1 and index in first.uses and tokens[0] < len(shape) - 2 and shape[-1] == shape[-2]:
        if shape[-1] == 1:
            raise InputError(say("wrap.sequence_first", line=line))
        raise InputError(say("wrap.between_heads", line=line, shape=list(shape)))
    if len(tokens) < 2:
        return None
    product, side = first.uses.get(index, (None, 0))
    names = {axis: product.name_of(axis, shape, product.axes[side]) or "" for axis in tokens} if product else {}
    keys = [axis for axis, name in names.items() if product and name not in product.result]
    if not product or len(tokens) > 2 or len(keys) != 1 or not all(names.values()):
        raise InputError(say("wrap.lost_weights", line=line))
    key, query = keys[0], sum(tokens) - keys[0]
    reads = [first.watched.origin(each).from_target for each in (softmax.input, product.operands[1 - side])]
    site = Site(
        kind="decoder" if reads[1] else "cross" if reads[0] else "encoder",
        heads=range(prod(shape) // (shape[query] * shape[key])),
        query_axis=query,
        key_axis=key,
        softmax_axis=softmax.axis,
        score_axes=None,
        weight_axes=(names[query], names[key]),
        biased=True,
        line=line,
    )
    return _with_arithmetic(site, *first.softmaxes[index][:2])


def _with_arithmetic(site: Site, softmax: Softmax, weights: Tensor) -> Site:
    """With how its scores come from Q and K, if they do."""
    if not (scores := softmax.scores):
        return site
    product, shape = scores.product, softmax.input.shape
    query, key = (product.name_of(axis, shape, product.result) for axis in (site.query_axis, site.key_axis))
    if not query or not key or any((query in axes) == (key in axes) for axes in product.axes):
        return site
    site = replace(site, score_axes=(query, key), divisor=scores.divisor)
    q, k = site.queries_and_keys(scores, 1)
    plain = q @ k.mT / scores.divisor
    added = site.arrange(softmax.input, 1) - plain
    # What a whole row has in common, such as the maximum that a careful softmax takes off, changes no weight.
    uneven = (added - added.amax(dim=-1, keepdim=True))[open_cells(added, site.arrange(weights, 1))].nan_to_num(0)
    rounding = 100 * torch.finfo(product.operands[0].dtype).eps * plain.nan_to_num(0).abs().max()
    return replace(site, biased=bool(uneven.abs().max() > rounding))


def _extra_tokens(sites: Mapping[int, Site], *trials: Trial) -> int:
    """Checks that each map's rows and columns are the tokens that they will be labelled with."""
    extras = set()
    for trial in trials:
        for index, site in sites.items():
            shape = trial.softmaxes[index][0].input.shape
            for axis, of_target in ((site.query_axis, site.kind != "encoder"), (site.key_axis, site.kind == "decoder")):
                extra = shape[axis] - trial.lengths[of_target]
                extras |= set() if of_target else {extra}
                if extra < 0 or len(extras) > 1 or (of_target and extra):
                    lengths = " + ".join(map(str, trial.lengths))
                    raise InputError(say("wrap.other_tokens", line=site.line, shape=list(shape), lengths=lengths))
    return max(extras, default=0)


def _in_layers(sites: Mapping[int, Site], trial: Trial) -> dict[int, Site]:
    """Softmaxes that follow one another and do not depend on one another are heads of one layer."""

    def depth(index: int) -> int:
        product, side = trial.uses[index]
        inputs = trial.softmaxes[index][0].input, product.operands[1 - side]
        return max(trial.watched.origin(each).depth for each in inputs)

    placed: dict[int, Site] = {}
    for kind in KINDS:
        own = [index for index, site in sites.items() if site.kind == kind]
        layers = [list(group) for _, group in groupby(own, depth)]
        counts = [sum(len(sites[index].heads) for index in layer) for layer in layers]
        if len(set(counts)) > 1:
            raise InputError(say("wrap.uneven_heads", kind=kind, counts=", ".join(map(str, counts))))
        biased = any(sites[index].biased for index in own)
        for number, layer in enumerate(layers):
            heads = range(0)
            for index in layer:
                heads = range(heads.stop, heads.stop + len(sites[index].heads))
                placed[index] = replace(sites[index], layer=number, heads=heads, layer_heads=counts[0], biased=biased)
    return placed


def _reader_of(heads: Tensor, watched: Watching) -> Linear | None:
    """W_O is the matrix that was applied to these heads, side by side."""
    merged = heads[0].transpose(0, 1).flatten(1)
    for input, linear in watched.linears:
        fits = input.size(-1) == merged.size(1) and input.numel() == merged.numel()
        if fits and _agree(input.reshape(merged.shape), merged.to(input.dtype)):
            return linear
    return None
