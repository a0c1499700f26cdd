"""A softmax that is attention, and how its tensors are read as [copy, head, query, key]."""

from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor

from .following import Scores, Softmax
from .lines import Line
from .products import Product

MASKED = 400.0
"""A score that was lowered by more than this is masked. A mask of -1e4 is still -442 after division by √512."""


@dataclass(frozen=True, kw_only=True)
class AttentionSite:
    """One softmax of a pass, with its place in the model and the meaning of its axes."""

    kind: str
    layer: int = 0
    heads: range
    """Which of its layer's heads it computes. With a module for each head, that is one."""
    layer_heads: int = 0
    axes: int
    """How many axes its scores have."""
    cells: int
    """How many scores it had in the first trial."""
    query_axis: int
    key_axis: int
    softmax_axis: int
    score_axes: tuple[str, str] | None
    """The query's and the key's letters in Q Kᵀ. None if the scores are not such a product."""
    weight_axes: tuple[str, str]
    """Their letters in the product with the values."""
    divisor: float | None = None
    biased: bool = False
    """Whether anything but a mask is added to Q Kᵀ / divisor."""
    line: Line | None
    callers: Sequence[Line] = ()
    """The user's lines that led to `line`, the nearest first."""
    scaled_at: Line | None = None
    mark: int = 0
    """The mark of its weights in the first trial. See `Watching.origin`."""
    origin: int = 0
    """The origin of its scores there."""

    def arrange(self, cells: Tensor, copies: int) -> Tensor:
        cells = cells.movedim((self.query_axis, self.key_axis), (-2, -1))
        return cells.reshape(copies, len(self.heads), *cells.shape[-2:]).float()

    def restore(self, arranged: Tensor, like: Tensor) -> Tensor:
        """Undo `arrange`."""
        axes = self.query_axis, self.key_axis
        return arranged.reshape(like.movedim(axes, (-2, -1)).shape).movedim((-2, -1), axes).contiguous()

    def queries_and_keys(self, scores: Scores, copies: int) -> tuple[Tensor, Tensor]:
        """Return Q and K as they were before any scaling."""
        assert self.score_axes
        product, heads = scores.product, _others(scores.product.result, self.score_axes)
        sides = [int(token in product.axes[1]) for token in self.score_axes]
        q, k = (
            product.rows(side, heads, token, copies) / scores.before[side]
            for side, token in zip(sides, self.score_axes, strict=True)
        )
        return q, k

    def mask(self, softmax: Softmax, weights: Tensor, copies: int) -> Tensor:
        """Return the model's own mask, as [copy, head, query, key]."""
        added = self.arrange(softmax.input, copies)
        if self.score_axes and softmax.scores:
            q, k = self.queries_and_keys(softmax.scores, copies)
            added = added - q @ k.mT / softmax.scores.divisor
        return open_cells(added, self.arrange(weights, copies))

    def values(self, product: Product, weights_side: int, copies: int) -> Tensor:
        heads = _others(product.axes[weights_side], self.weight_axes)
        return product.rows(1 - weights_side, heads, self.weight_axes[1], copies)


def open_cells(added: Tensor, weights: Tensor) -> Tensor:
    """Return the model's own mask, from what it added to its scores. A row that is all -1e9 does read every key."""
    return ~((added - added.amax(dim=-1, keepdim=True) < -MASKED) & (weights == 0))


def _others(axes: str, tokens: tuple[str, str]) -> str:
    return "".join(name for name in axes if name not in tokens)
