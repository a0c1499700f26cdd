"""What the lab can pass for each argument of a `forward`, and what the argument's name suggests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from inspect import Parameter
from typing import Literal, NamedTuple, get_args

import numpy as np

MASK_NAME = re.compile(r"mask(?!ed)|causal|pad(?!_?(id|tok|ind))|len(gth)?s?$|^args$", re.IGNORECASE)
TARGET_NAME = re.compile(r"tgt|trg|target|dec|^(y|d)(_|$)|out|look|causal|future|subseq|peak|peek", re.IGNORECASE)
MEMORY_NAME = re.compile(r"(?i)mem|cross|context|enc\w*(out|state|dec)|encoded|(dec|tgt|trg)\w*(enc|src)|src_t")
PADDING_NAME = re.compile(r"pad|len(gth)?s?$|^attention_mask$|^args$", re.IGNORECASE)
MEMORY = object()
"""As an argument, this stands for what `encode` returned."""
Values = Literal["True keeps", "True blocks", "-inf blocks", "1 keeps", "1 blocks"]


@dataclass(frozen=True)
class Slot:
    """A parameter of "forward", or of "encode" or "decode"."""

    method: str
    name: str
    default: object = field(default=Parameter.empty, compare=False)
    positional: bool = False

    @property
    def required(self) -> bool:
        return self.default is Parameter.empty

    @property
    def takes_mask(self) -> bool:
        return bool(MASK_NAME.search(self.name)) and not isinstance(self.default, int)

    def kinds(self, inputs: int) -> list[str]:
        """Return the kinds of attention that a mask of this name may be for, the likeliest first."""
        if inputs == 1:
            return ["encoder", "decoder"]
        if MEMORY_NAME.search(self.name):
            return ["cross", "encoder", "decoder"]
        return ["decoder", "cross", "encoder"] if TARGET_NAME.search(self.name) else ["encoder", "cross", "decoder"]

    def masks(self, kind: str, causal: bool = False) -> Iterator["MaskForm"]:
        """Masks with fewer axes come first, since one with too many adds axes to the scores and raises no error."""
        if not causal and re.search(r"len(gth)?s?$|^args$", self.name):
            yield MaskForm(kind, "b")
        # torch's own masks have such names, and are True where they block.
        like_torch = re.search("padding|causal", self.name)
        values = sorted(get_args(Values), key=lambda each: not (like_torch and each == "True blocks"))
        for axes in ("qk", "bqk", "b1qk") if causal else ("bk", "b1k", "b11k", "bqk", "b1qk", "qk"):
            yield from (MaskForm(kind, axes, each, causal) for each in values)

    def filler(self, side: int, device: object) -> object:
        """Return what to pass if this is neither the tokens nor a mask, and has no default."""
        usual = {
            "device": device,
            "train|^(is|use|has|return)_": False,
            "start|offset|step": 0,
            "seg|type": TokenInput(side, "zeros"),
            "pos": TokenInput(side, "positions"),
        }
        return next((value for names, value in usual.items() if re.search(names, self.name)), None)


class TokenInput(NamedTuple):
    """The source (side 0) or the target (side 1), or numbers in their shape."""

    side: int
    holding: Literal["ids", "zeros", "positions"] = "ids"


class MaskForm(NamedTuple):
    """One of the ways in which people write a mask."""

    kind: str
    """The attention that it is for: "encoder", "decoder" or "cross"."""
    axes: str
    """A letter for each of batch, query and key, and 1 for an axis to broadcast. "b" alone holds the lengths."""
    values: Values = "True keeps"
    causal: bool = False

    def make(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """Each side is [batch, length], False for padding. Calls into torch would be taken for the module's own."""
        real, queries = target if self.kind == "decoder" else source, source if self.kind == "encoder" else target
        if self.axes == "b":
            return real.sum(axis=1)
        keep = np.broadcast_to(real[:, None] if "b" in self.axes else True, (*queries.shape, real.shape[1]))
        keep = np.tril(keep) if self.causal else keep
        keep = keep[tuple(slice(None) if axis in self.axes else 0 for axis in "bqk")]
        keep = np.expand_dims(keep, [at for at, axis in enumerate(self.axes) if axis == "1"]).copy()
        if self.values == "-inf blocks":
            return np.where(keep, 0, -np.inf).astype(np.float32)
        mask = keep if self.values.endswith("keeps") else ~keep
        return mask if self.values.startswith("True") else mask.astype(np.float32)
