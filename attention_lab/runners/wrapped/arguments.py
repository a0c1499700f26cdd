"""What the lab can pass for each argument of a `forward`, and what the argument's name suggests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

MASK_NAME = re.compile(r"mask(?!ed)|causal|pad(?!_?(id|tok|ind))|len(gth)?s?$|^args$", re.IGNORECASE)
TARGET_NAME = re.compile(r"tgt|trg|target|dec|^(y|d)(_|$)|out|look|causal|future|subseq|peak|peek", re.IGNORECASE)
MEMORY_NAME = re.compile(
    r"mem|cross|context|enc\w*(out|state|dec)|encoded|(dec|tgt|trg)\w*(enc|src)|src_t", re.IGNORECASE
)
PADDING_NAME = re.compile(r"pad|len(gth)?s?$|^attention_mask$|^args$", re.IGNORECASE)
OTHER_NAME = re.compile(r"seg|type|pos|label|train|device|cache|state|offset|start", re.IGNORECASE)
"""An argument of such a name is seldom the target."""
Values = Literal["True keeps", "True blocks", "-inf blocks", "1 keeps", "1 blocks"]


@dataclass(frozen=True)
class TokenInput:
    """The source (side 0) or the target (side 1), or numbers in their shape."""

    side: int
    holding: Literal["input", "zeros", "positions"] = "input"


@dataclass(frozen=True)
class Constant:
    value: object


@dataclass(frozen=True)
class Memory:
    """What `encode` returned."""


@dataclass(frozen=True)
class MaskForm:
    """One of the ways in which people write a mask."""

    kind: str
    """The attention that it is for: "encoder", "decoder" or "cross"."""
    axes: str
    """A letter for each of batch, query and key, and 1 for an axis to broadcast. "b" alone holds the lengths."""
    values: Values = "True keeps"
    causal: bool = False

    def make(self, real: NDArray[np.bool_], queries: int) -> NDArray[np.generic]:
        """`real` is [batch, key], and False for padding."""
        if self.axes == "b":
            return real.sum(axis=1)
        keep = np.broadcast_to(real[:, None] if "b" in self.axes else True, (len(real), queries, real.shape[1]))
        keep = keep & np.tri(queries, dtype=bool) if self.causal else keep
        keep = keep[tuple(slice(None) if axis in self.axes else 0 for axis in "bqk")]
        keep = np.expand_dims(keep, [at for at, axis in enumerate(self.axes) if axis == "1"]).copy()
        if self.values == "-inf blocks":
            return np.where(keep, 0, -np.inf).astype(np.float32)
        mask = keep if self.values.endswith("keeps") else ~keep
        return mask if self.values.startswith("True") else mask.astype(np.float32)


Argument = TokenInput | Constant | Memory | MaskForm | None
"""None leaves the argument at its default, or passes None if it has no default."""


def kinds_suggested_by(name: str, inputs: int) -> list[str]:
    """Return the kinds of attention that a mask of this name may be for, the likeliest first."""
    if inputs == 1:
        return ["encoder", "decoder"]
    if MEMORY_NAME.search(name):
        return ["cross", "encoder", "decoder"]
    return ["decoder", "cross", "encoder"] if TARGET_NAME.search(name) else ["encoder", "cross", "decoder"]


def mask_forms(name: str, kind: str, causal: bool) -> Iterator[MaskForm]:
    """Masks with fewer axes come first, since a mask with too many adds axes to the scores and raises no error."""
    if not causal and re.search(r"len(gth)?s?$|^args$", name):
        yield MaskForm(kind, "b")
    # torch's own masks have such names, and are True where they block.
    values = sorted(get_args(Values), key=lambda each: each != "True blocks" or not re.search("padding|causal", name))
    for axes in ("qk", "bqk", "b1qk") if causal else ("bk", "b1k", "b11k", "bqk", "b1qk", "qk"):
        yield from (MaskForm(kind, axes, each, causal) for each in values)


def other_arguments(name: str, side: int, device: object) -> list[Argument]:
    """Return what to try for an argument that has no default and is neither the tokens nor a mask."""
    if "device" in name:
        return [Constant(device)]
    if re.search(r"train|^(is|use|has|return)_", name):
        return [Constant(False)]
    if re.search(r"start|offset|step", name):
        return [Constant(0)]
    if re.search(r"seg|type", name):
        return [TokenInput(side, "zeros")]
    if re.search(r"pos", name):
        return [TokenInput(side, "positions")]
    return [None, TokenInput(side)] if re.search(r"target|label|^y$|out", name) else [None]
