"""Tells which softmaxes of a pass are attention, and reads their tensors as [copy, head, query, key]."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod

import torch
from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import InputError

from .lines import Line
from .products import Product
from .trace import SOURCE, TARGET, SoftmaxUse, Trace, TraceStep
from .tracker import Scores, Softmax

KINDS = ("encoder", "decoder", "cross")
MOST_OWN_TOKENS = 5
"""That a model of one length may add, such as a [CLS] and four registers."""
MASKED = 400.0
"""A score that was lowered by more than this is masked. A mask of -1e4 is still -442 after division by √512."""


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
class AttentionSite:
    """One softmax of a pass, with its place in the model and the meaning of its axes."""

    softmax: Softmax
    step: TraceStep
    """The softmax and its step are the first trial's."""
    kind: str
    heads: range
    """Which of its layer's heads it computes. With a module for each head, that is one."""
    axes: tuple[int, int]
    """The axes of the queries and of the keys in its scores."""
    weight_letters: tuple[str, str]
    """Their letters in the product with the values."""
    score_letters: tuple[str, str] | None = None
    """Their letters in Q Kᵀ. None if the scores are not such a product."""
    divisor: float | None = None
    biased: bool = True
    """Whether anything but a mask is added to Q Kᵀ / divisor."""
    layer: int = 0
    layer_heads: int = 0

    def arrange(self, cells: Tensor, copies: int) -> Tensor:
        cells = cells.movedim(self.axes, (-2, -1))
        return cells.reshape(copies, len(self.heads), *cells.shape[-2:]).float()

    def restore(self, arranged: Tensor, like: Tensor) -> Tensor:
        """Undo `arrange`."""
        return arranged.reshape(like.movedim(self.axes, (-2, -1)).shape).movedim((-2, -1), self.axes).contiguous()

    def queries_and_keys(self, scores: Scores, copies: int) -> list[Tensor]:
        """Return Q and K as they were before any scaling."""
        assert self.score_letters
        heads = _without(scores.product.result, self.score_letters)
        sides = {token: int(token in scores.product.axes[1]) for token in self.score_letters}
        return [scores.product.rows(side, heads, token, copies) / scores.before[side] for token, side in sides.items()]

    def values(self, product: Product, weights_side: int, copies: int) -> Tensor:
        heads = _without(product.axes[weights_side], self.weight_letters)
        return product.rows(1 - weights_side, heads, self.weight_letters[1], copies)

    def output_order(self, product: Product, weights_side: int) -> list[int]:
        """Return the permutation that puts the axes of weights × values in the order copy and head, query, feature."""
        first = _without(product.axes[weights_side], self.weight_letters) + self.weight_letters[0]
        return [product.result.index(name) for name in dict.fromkeys(first + product.result) if name in product.result]


def open_cells(added: Tensor, weights: Tensor) -> Tensor:
    """Return the model's own mask, from what it added to its scores. A row that is all -1e9 does read every key."""
    return ~((added - added.amax(dim=-1, keepdim=True) < -MASKED) & (weights == 0))


def axes_of_tokens(one: Sequence[int], other: Sequence[int], sizes: Sequence[int] = ()) -> list[int]:
    """Return the axes that count tokens, from one tensor's shapes for two inputs of different lengths.

    For a model with only one length, they are the axes that have one of `sizes`.
    """
    if sizes:
        return [axis for axis, size in enumerate(one) if size in sizes]
    return [axis for axis in range(len(one)) if one[axis] != other[axis]] if len(one) == len(other) else []


def find_sites(first: Trace, second: Trace, fixed: Sequence[int]) -> list[AttentionSite | None]:
    """Return an entry for each softmax of a pass: None where it is not attention."""
    sizes = [length + extra for length in fixed for extra in range(MOST_OWN_TOKENS + 1)]
    sites = []
    for one, other in zip(first.softmaxes, second.softmaxes, strict=True):
        sites.append(
            _site(first, one, axes_of_tokens(one.step.result.shape, other.step.result.shape, sizes), bool(fixed))
        )
    for kind in KINDS:
        for site in _in_layers([site for site in sites if site and site.kind == kind], first):
            sites[site.softmax.index] = site
    return sites


def _site(trace: Trace, use: SoftmaxUse, tokens: list[int], fixed: bool) -> AttentionSite | None:
    """Attention is a softmax with two axes of tokens. A router's, a pooling's and the output's have one."""
    shape, product, line = use.softmax.input.shape, use.product, use.step.line
    if not product and (fixed or len(tokens) < 2 or any(each.softmax.given is use.softmax for each in trace.softmaxes)):
        return None
    # With a fixed length, the number of heads may happen to equal it.
    tokens = tokens[-2:] if fixed else tokens
    if len(tokens) == 1 and tokens[0] < len(shape) - 2 and shape[-1] == shape[-2]:
        raise NotBetweenTokens("sequence_first" if shape[-1] == 1 else "between_heads", list(shape), line)
    if len(tokens) < 2:
        return None
    letters = {axis: product.name_of(axis, shape, product.axes[use.side]) for axis in tokens} if product else {}
    keys = [axis for axis, letter in letters.items() if product and letter not in product.result]
    if not product or len(tokens) > 2 or len(keys) != 1 or not all(letters.values()):
        raise InputError(say("wrap.lost_weights", line=line))
    key, query = keys[0], sum(tokens) - keys[0]
    values = trace.origin(product.operands[1 - use.side])
    if len(trace.inputs) == 1 and use.step.origin & SOURCE & ~values:
        # A GPT that is made from nn.TransformerDecoder may be given zeros for its memory, which are no tokens.
        return None
    kind = "decoder" if values & TARGET else "cross" if use.step.origin & TARGET else "encoder"
    heads = range(prod(shape) // (shape[query] * shape[key]))
    site = AttentionSite(use.softmax, use.step, kind, heads, (query, key), (letters[query], letters[key]))
    return _with_arithmetic(site)


def _with_arithmetic(site: AttentionSite) -> AttentionSite:
    """Add to the site how its scores come from Q and K, if they do."""
    if not isinstance(scores := site.softmax.given, Scores):
        return site
    product = scores.product
    query, key = (product.name_of(axis, site.softmax.input.shape, product.result) for axis in site.axes)
    if not query or not key or any((query in axes) == (key in axes) for axes in product.axes):
        return site
    site = replace(site, score_letters=(query, key), divisor=scores.divisor)
    q, k = site.queries_and_keys(scores, 1)
    plain = q @ k.mT / scores.divisor
    added = site.arrange(site.softmax.input, 1) - plain
    # What a whole row has in common, such as the maximum that a careful softmax takes off, changes no weight.
    uneven = (added - added.amax(dim=-1, keepdim=True))[open_cells(added, site.arrange(site.step.result, 1))]
    rounding = 100 * torch.finfo(product.operands[0].dtype).eps * plain.nan_to_num(0).abs().max()
    return replace(site, biased=bool(uneven.nan_to_num(0).abs().max() > rounding))


def _in_layers(sites: Sequence[AttentionSite], trace: Trace) -> list[AttentionSite]:
    """Number the layers of one kind. Sites that do not read one another, and whose results meet, are heads of one."""
    used = trace.origin(trace.output)
    biased = any(site.biased for site in sites)
    layers: list[list[AttentionSite]] = []
    for site in sites:
        both = site.step.mark | (layers[-1][0].step.mark if layers else 0)
        meet = any(step.origin & both == both for step in trace.steps) and used & both in (0, both)
        if site.step.origin & both == both or not meet:
            layers.append([])
        start = layers[-1][-1].heads.stop if layers[-1] else 0
        layers[-1].append(replace(site, layer=len(layers) - 1, heads=range(start, start + len(site.heads))))
    if len(set(counts := [layer[-1].heads.stop for layer in layers])) > 1:
        raise InputError(say("wrap.uneven_heads", kind=sites[0].kind, counts=", ".join(map(str, counts))))
    return [replace(site, layer_heads=counts[0], biased=biased) for layer in layers for site in layer]


def _without(axes: str, tokens: tuple[str, str]) -> str:
    return "".join(name for name in axes if name not in tokens)
