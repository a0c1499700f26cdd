"""Finds a model's attention, from two trial passes of different lengths."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import torch
from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.recording import Projection
from attention_lab.runs.intervention import Intervention

from .capture import OUTPUT, recorded
from .following import Following, Scores, Softmax
from .lines import Line, users_line, users_lines
from .operations import Operation, Repeatable
from .products import Product
from .sites import AttentionSite, open_cells
from .stream import Ledger, Made
from .watching import TARGET, Fill, Linear, Reshape, Watching, scrambles, token_axes

KINDS = ("encoder", "decoder", "cross")
Forward = Callable[..., Tensor]
"""From [1, length] ids, or a source's and a target's, to the model's output."""


class NoAttention(InputError):
    """No softmax has two axes that grow with the input."""


@dataclass(eq=False)
class NotBetweenTokens(InputError):
    """The model has attention, but what reads one another there is not its tokens."""

    form: str
    """It is "sequence_first" if each token is taken for a sentence, or "between_heads" if each head for a token."""
    shape: list[int]
    line: Line | None

    def __str__(self) -> str:
        return say("wrap.not_between_tokens", line=self.line)


@dataclass(frozen=True, eq=False)
class Layout:
    """Where a model's attention is, and what else its trial passes showed."""

    sites: Sequence[AttentionSite | None]
    """An entry for each softmax of a pass."""
    extra: int
    """How many tokens of its own, such as a learned [CLS], the model adds to the source."""
    linears: Mapping[tuple[str, int], Linear]
    """W_O, by kind and layer, where it was found."""
    scrambles: Sequence[tuple[Reshape, int, int]]
    watched: Watching
    outputs: tuple[Tensor, Tensor]
    """The outputs of the two trials. `watched` saw the first."""
    made: Sequence[Made]
    """Each tensor of the first trial."""
    repeated: Sequence[Line | None]
    """The lines that apply a softmax to weights which have been through one already."""

    def of(self, *kinds: str) -> list[AttentionSite]:
        return [site for site in self.sites if site and site.kind in (kinds or KINDS)]

    @property
    def sizes(self) -> dict[str, tuple[int, int]]:
        return {kind: (sites[-1].layer + 1, sites[-1].layer_heads) for kind in KINDS if (sites := self.of(kind))}

    @property
    def width(self) -> int | None:
        """The size of the vectors that attention writes to."""
        return next((each.output.size(-1) for each in self.linears.values()), None)

    @property
    def has_bias(self) -> bool:
        return any(site.biased for site in self.of())

    def fills_of(self, site: AttentionSite) -> list[Fill]:
        """Return the calls of masked_fill on that site's scores or weights, whether or not their results were used."""
        marks = [each.mark for each in self.of()]
        before, after = (
            max((each for each in marks if each < site.mark), default=0),
            min((each for each in marks if each > site.mark), default=None),
        )
        fills = [each for each in self.watched.fills if prod(each.shape) == site.cells]
        of_weights = [
            each
            for each in fills
            if each.given & site.mark and each.on_weights and (after is None or each.mark < after)
        ]
        return [each for each in fills if before < each.mark < site.mark and not each.on_weights] + of_weights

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
        """Refuse the edits that a Capture could not get right."""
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
        """Call every site a decoder's. `survey` takes any model with one input for an encoder."""
        sites = [site and replace(site, kind="decoder") for site in self.sites]
        return replace(self, sites=sites, linears={("decoder", at): each for (_, at), each in self.linears.items()})


class Trial(Following):
    """One pass, with every softmax in it and the first product that used each."""

    def __init__(self, forward: Forward, inputs: Sequence[Tensor], fixed: Sequence[int] = ()) -> None:
        super().__init__()
        self.lengths = fixed or [each.size(1) for each in inputs]
        self.sizes = [length + extra for length in fixed for extra in range(3)]
        """What an axis of tokens may measure in a model with only one length, which may add tokens of its own."""
        self.softmaxes: list[tuple[Softmax, Tensor, Line | None]] = []
        self.marks: list[int] = []
        self.callers: list[list[Line]] = []
        self.scaled_at: dict[int, Line | None] = {}
        self.repeated: dict[int, Line | None] = {}
        self.uses: dict[int, tuple[Product, int]] = {}
        self.watched = Watching(inputs)
        self.ledger = Ledger(self.watched)
        with self.watched, self, self.ledger:
            self.output = forward(*inputs)

    def handle(self, operation: Operation) -> Any:
        result = super().handle(operation)
        if (
            operation.name in ("mul", "div")
            and isinstance(result, Tensor)
            and isinstance(self._known.get(result), Scores)
        ):
            self.scaled_at[self.count] = users_line()
        return result

    def weights(self, softmax: Softmax, result: Tensor) -> Tensor:
        if isinstance(earlier := self._known.get(softmax.input), Softmax):
            self.repeated[earlier.index] = users_line()
        self.softmaxes.append((softmax, result, users_line()))
        self.callers.append(users_lines()[1:])
        self.marks.append(self.watched.mark(result))
        return result

    def mixed(self, softmax: Softmax, product: Product, side: int, result: Tensor) -> Tensor:
        self.uses.setdefault(softmax.index, (product, side))
        return result


@torch.no_grad()
def survey(forward: Forward, trials: Sequence[Sequence[Tensor]], fixed: Sequence[int] = ()) -> Layout:
    """`trials` are two sets of inputs that differ in every length, unless the model has only the `fixed` lengths."""
    first, second = (Trial(forward, inputs, fixed) for inputs in trials)
    if first.count != second.count:
        raise InputError(say("wrap.stepwise"))
    found = {index: site for index in range(first.count) if (site := _site(index, first, second))}
    if not found:
        raise NoAttention(say("wrap.no_attention"))
    extra = _extra_tokens(found, first, second)
    found = _in_layers(found, first)
    sites = [found.get(index) for index in range(first.count)]
    with Repeatable():
        plain = forward(*trials[0])
    seen = recorded(forward, sites, trials[0])
    if not _agree(plain, captured := seen[OUTPUT]):
        with Repeatable():
            key = "wrap.changed" if _agree(plain, forward(*trials[0])) else "wrap.random"
        raise InputError(say(key, by=f"{float((plain - captured).abs().max()):.2g}"))
    linears = {
        (kind, layer or 0): linear
        for (kind, layer, name), heads in seen.items()
        if name == "heads" and (linear := _reader_of(heads, first.watched))
    }
    sizes = sorted({length + extra * (not side) for side, length in enumerate(fixed)})
    mixed, outputs = scrambles(first.watched, second.watched, sizes), (first.output, second.output)
    return Layout(
        sites, extra, linears, mixed, first.watched, outputs, first.ledger.entries, [*first.repeated.values()]
    )


def _agree(one: Tensor, other: Tensor) -> bool:
    share = max(1e-3, 8 * torch.finfo(one.dtype).eps)
    largest = float(one.nan_to_num(0, 0, 0).abs().max())
    return one.shape == other.shape and torch.allclose(one, other, rtol=0, atol=share * largest, equal_nan=True)


def _site(index: int, first: Trial, second: Trial) -> AttentionSite | None:
    """Attention is a softmax with two axes of tokens. A router's, a pooling's and the output's have one."""
    softmax, _, line = first.softmaxes[index]
    shape = softmax.input.shape
    tokens = token_axes(shape, second.softmaxes[index][0].input.shape, first.sizes)
    if first.sizes:
        # The number of heads or of words may happen to equal the length.
        tokens = tokens[-2:] if index in first.uses else []
    if len(tokens) == 1 and index in first.uses and tokens[0] < len(shape) - 2 and shape[-1] == shape[-2]:
        raise NotBetweenTokens("sequence_first" if shape[-1] == 1 else "between_heads", list(shape), line)
    if len(tokens) < 2 or (index in first.repeated and index not in first.uses):
        return None
    product, side = first.uses.get(index, (None, 0))
    names = {axis: product.name_of(axis, shape, product.axes[side]) or "" for axis in tokens} if product else {}
    keys = [axis for axis, name in names.items() if product and name not in product.result]
    if not product or len(tokens) > 2 or len(keys) != 1 or not all(names.values()):
        raise InputError(say("wrap.lost_weights", line=line))
    key, query = keys[0], sum(tokens) - keys[0]
    reads = [first.watched.origin(each) & TARGET for each in (softmax.input, product.operands[1 - side])]
    site = AttentionSite(
        kind="decoder" if reads[1] else "cross" if reads[0] else "encoder",
        heads=range(prod(shape) // (shape[query] * shape[key])),
        axes=len(shape),
        cells=prod(shape),
        query_axis=query,
        key_axis=key,
        softmax_axis=softmax.axis,
        score_axes=None,
        weight_axes=(names[query], names[key]),
        biased=True,
        line=line,
        callers=first.callers[index],
        scaled_at=first.scaled_at.get(index),
        mark=first.marks[index],
        origin=first.watched.origin(softmax.input),
    )
    return _with_arithmetic(site, *first.softmaxes[index][:2])


def _with_arithmetic(site: AttentionSite, softmax: Softmax, weights: Tensor) -> AttentionSite:
    """Add to the site how its scores come from Q and K, if they do."""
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


def _extra_tokens(sites: Mapping[int, AttentionSite], *trials: Trial) -> int:
    """Return how many tokens the model adds, after checking that each row and column can be labelled."""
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


def _in_layers(sites: Mapping[int, AttentionSite], trial: Trial) -> dict[int, AttentionSite]:
    """Number the layers. Softmaxes that do not read one another, and whose results are joined, are heads of one."""
    used = trial.watched.origin(trial.output)

    def side_by_side(earlier: AttentionSite, later: AttentionSite) -> bool:
        joined = trial.watched.meet(earlier.mark | later.mark) and bool(used & earlier.mark) == bool(used & later.mark)
        return joined and not later.origin & earlier.mark

    placed: dict[int, AttentionSite] = {}
    for kind in KINDS:
        own = [index for index, site in sites.items() if site.kind == kind]
        layers: list[list[int]] = []
        for index in own:
            if not layers or not side_by_side(sites[layers[-1][0]], sites[index]):
                layers.append([])
            layers[-1].append(index)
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
    for linear in watched.linears:
        input = linear.input
        fits = input.size(-1) == merged.size(1) and input.numel() == merged.numel()
        if fits and _agree(input.reshape(merged.shape), merged.to(input.dtype)):
            return linear
    return None
