"""The toy model, and each way to build it differently."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from torch import nn

from attention_lab import model
from attention_lab.model import Config, MultiHeadAttention, Translator

from . import bugs
from .pre_norm import PreNormDecoder, PreNormEncoder
from .tasks import LABELS, WIDTH

CONFIG = Config(
    vocab_size=len(LABELS), d_model=32, n_heads=2, d_ff=64, encoder_layers=2, decoder_layers=2, max_length=WIDTH
)
HEALTHY = "healthy"


@dataclass(frozen=True)
class Variant:
    install: Callable[[Translator], None]
    changed: Callable[..., Any]
    """Its lines that end in "# wrong" or "# differs" are the change."""
    original: Callable[..., Any]
    marks: tuple[str, ...]
    """The lines of `original` that have one of these in them are what it replaces."""
    kind: str = "cross"
    """The attention in which it shows best."""


def _become(wrong: type[nn.Module]) -> Callable[[Translator], None]:
    """Return a function that swaps in the wrong class. The weights stay, so the bug is all that differs."""

    def install(toy: Translator) -> None:
        for module in toy.modules():
            if type(module) is wrong.__base__:
                module.__class__ = wrong

    return install


def _stacks(encoder: type[model.Encoder], decoder: type[model.Decoder]) -> Callable[[Translator], None]:
    def install(toy: Translator) -> None:
        for name, stack in (("encoder", encoder(CONFIG)), ("decoder", decoder(CONFIG))):
            for new, old in zip(stack.layers, getattr(toy, name).layers, strict=True):
                new.load_state_dict(old.state_dict())
            setattr(toy, name, stack)

    return install


def _method(wrong: type[nn.Module], name: str, *marks: str, kind: str = "cross") -> Variant:
    return Variant(_become(wrong), getattr(wrong, name), getattr(wrong.__base__, name), marks, kind)


def _scaling(wrong: type[MultiHeadAttention]) -> Variant:
    return Variant(_become(wrong), wrong.attend, model.attention, ("q @ k.mT",))


VARIANTS = {
    "split": _method(bugs.SplitWithoutTranspose, "split_heads", "return"),
    "merge": _method(bugs.MergeWithoutTranspose, "merge_heads", "return"),
    "mask_axis": Variant(_become(bugs.MaskOnQueries), bugs.mask_on_queries, model.padding_mask, ("return",), "encoder"),
    "no_causal_mask": _method(bugs.SeesFuture, "forward", "= causal_mask", kind="decoder"),
    "no_positions": _method(bugs.WithoutPositions, "forward", "words + positions"),
    "norm_axis": Variant(
        _become(bugs.NormOverTokens), bugs.NormOverTokens.forward, model.AddAndNorm.__init__, ("LayerNorm",)
    ),
    "pre_norm": Variant(
        _stacks(PreNormEncoder, PreNormDecoder), PreNormEncoder.forward, model.AddAndNorm.forward, ("return",)
    ),
    "plain_list": Variant(
        _stacks(bugs.ListedEncoder, bugs.ListedDecoder),
        bugs.ListedEncoder.__init__,
        model.Encoder.__init__,
        ("ModuleList",),
    ),
    "d_model_scale": _scaling(bugs.ScaledByDModel),
    "no_scale": _scaling(bugs.Unscaled),
    "no_projections": _method(bugs.Unprojected, "forward", "self.project_"),
}


def build_toy(variant: str = HEALTHY) -> Translator:
    toy = Translator(CONFIG)
    if variant != HEALTHY:
        VARIANTS[variant].install(toy)
    return toy
