"""What to change in a forward pass. Layers, heads and positions count from 0."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from attention_lab.bounds import in_range, listed, one_of, whole
from attention_lab.locales import say
from attention_lab.model import InputError

Kind = Literal["encoder", "decoder", "cross"]
Stack = Literal["encoder", "decoder"]
Pattern = Literal["causal", "window", "none"]
PartName = Literal["attention_residual", "attention_norm", "feed", "feed_residual", "feed_norm"]

TEMPERATURE_RANGE = (0.01, 100.0)
MOST_PATCH_TEXTS = 8
"""Each is a forward pass."""


def _make_whole(edit: object, *required: str, optional: Sequence[str] = ()) -> None:
    for name in (*required, *(name for name in optional if getattr(edit, name) is not None)):
        object.__setattr__(edit, name, whole(name, getattr(edit, name)))


@dataclass(frozen=True)
class Head:
    """One head, or with `head=None` every head of that layer's attention."""

    kind: Kind
    layer: int
    head: int | None = None

    def __post_init__(self) -> None:
        one_of("kind", self.kind, get_args(Kind))
        _make_whole(self, "layer", optional=["head"])


@dataclass(frozen=True)
class Cell:
    """One query's look at one key: in every layer and head, unless they are given."""

    kind: Kind
    query: int
    key: int
    layer: int | None = None
    head: int | None = None

    def __post_init__(self) -> None:
        one_of("kind", self.kind, get_args(Kind))
        _make_whole(self, "query", "key", optional=["layer", "head"])


@dataclass(frozen=True)
class Key:
    """A token that no query may read. One of the encoder's is hidden from cross attention too."""

    stack: Stack
    position: int

    def __post_init__(self) -> None:
        one_of("stack", self.stack, get_args(Stack))
        _make_whole(self, "position")


@dataclass(frozen=True)
class Mask:
    """A pattern for one stack's self-attention. In the decoder a window stays causal."""

    stack: Stack
    pattern: Pattern
    window: int = 1
    """How many positions a query may look to either side, when the pattern is "window"."""

    def __post_init__(self) -> None:
        one_of("stack", self.stack, get_args(Stack))
        one_of("pattern", self.pattern, get_args(Pattern))
        _make_whole(self, "window")
        if self.window < 0:
            raise InputError(say("error.window", value=self.window))


@dataclass(frozen=True)
class Patch:
    """One head's output is taken from the model's run on `text`, which must have equally many tokens."""

    kind: Kind
    layer: int
    head: int
    text: str

    def __post_init__(self) -> None:
        one_of("kind", self.kind, get_args(Kind))
        _make_whole(self, "layer", "head")
        if not isinstance(self.text, str):
            raise InputError(say("error.not_text", what=say("role.pair"), type=type(self.text).__name__))


@dataclass(frozen=True)
class Part:
    """A feed-forward network, a residual path or a layer norm: in one layer, or with `layer=None` in all.

    Cross attention has its own residual path and norm. The feed-forward network after it is the decoder's.
    """

    kind: Kind
    name: PartName
    layer: int | None = None

    def __post_init__(self) -> None:
        one_of("kind", self.kind, get_args(Kind))
        one_of("name", self.name, get_args(PartName))
        _make_whole(self, optional=["layer"])
        if self.kind == "cross" and self.name.startswith("feed"):
            raise InputError(say("error.no_block", block=self.name, kind=self.kind))


_LISTS = {
    "heads_off": Head,
    "blocked": Cell,
    "hidden": Key,
    "masks": Mask,
    "positions_off": str,
    "patches": Patch,
    "parts_off": Part,
}


@dataclass(frozen=True, kw_only=True)
class Intervention:
    """The edits to make in one run. It is hashable, and the order of a list and its repeats make no difference."""

    heads_off: Sequence[Head] = ()
    blocked: Sequence[Cell] = ()
    hidden: Sequence[Key] = ()
    masks: Sequence[Mask] = ()
    positions_off: Sequence[Stack] = ()
    padding_mask: bool = True
    scaling: bool = True
    """Whether scores are divided by √d_k."""
    temperature: float = 1.0
    """Every attention's scores are also divided by this."""
    mean_ablation: bool = False
    """Whether a head that is off gives, in place of zeros, its mean output over this input's unedited run."""
    patches: Sequence[Patch] = ()
    parts_off: Sequence[Part] = ()

    def __post_init__(self) -> None:
        for name, member in _LISTS.items():
            items = listed(name, getattr(self, name), member)
            object.__setattr__(self, name, tuple(sorted(set(items), key=repr)))
        for stack in self.positions_off:
            one_of("positions_off", stack, get_args(Stack))
        if len({mask.stack for mask in self.masks}) < len(self.masks):
            raise InputError(say("error.two_masks"))
        if len({(patch.kind, patch.layer, patch.head) for patch in self.patches}) < len(self.patches):
            raise InputError(say("error.two_patches"))
        if len({patch.text for patch in self.patches}) > MOST_PATCH_TEXTS:
            raise InputError(say("error.patch_texts", limit=MOST_PATCH_TEXTS))
        for name in ("padding_mask", "scaling", "mean_ablation"):
            one_of(name, getattr(self, name), (True, False))
        object.__setattr__(self, "temperature", in_range("temperature", self.temperature, *TEMPERATURE_RANGE))

    def __bool__(self) -> bool:
        """False when nothing is edited."""
        return self not in (UNEDITED, _MEANS_OF_NOTHING)

    @property
    def replaces_heads(self) -> bool:
        """Whether any head's output is taken from another pass."""
        return bool(self.patches or (self.mean_ablation and self.heads_off))

    @property
    def sees_future(self) -> bool:
        return any(mask.stack == "decoder" and mask.pattern == "none" for mask in self.masks)

    @property
    def without_places(self) -> "Intervention":
        """These edits without cells, keys and patches, which fit one text and cannot carry over to another."""
        return replace(self, blocked=(), hidden=(), patches=())

    @property
    def first_row(self) -> int:
        """The first position of a decoder with no encoder that these edits can change."""
        if replace(self, blocked=(), hidden=(), mean_ablation=False):
            return 0
        return min([*(cell.query for cell in self.blocked), *(key.position for key in self.hidden)], default=0)

    @property
    def while_writing(self) -> "Intervention":
        """These edits with the causal mask back on, since a model that is writing has no future to see."""
        return replace(self, masks=[m for m in self.masks if m.stack != "decoder"]) if self.sees_future else self


UNEDITED = Intervention()
_MEANS_OF_NOTHING = Intervention(mean_ablation=True)
