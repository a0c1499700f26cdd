"""The families side by side: how they know positions, and what their masks block."""

from typing import Literal

from typing_extensions import TypedDict

from attention_lab.experiments import schemes
from attention_lab.figures.curves import Series, curves
from attention_lab.locales import say
from attention_lab.payloads.axes import Axis, token_axes
from attention_lab.payloads.drawing import Figure, pack_figure
from attention_lab.payloads.packing import PackedFlags, PackedFloats, pack_flags, pack_floats
from attention_lab.runners.loading import BUNDLED_MODELS
from attention_lab.ui.scene import Index, Name, Request, Scene
from attention_lab.ui.serving.host import Host

SchemeName = Literal["sinusoids", "bert", "gpt2", "vit", "t5", "rotary"]
SCHEMES = {
    "sinusoids": (BUNDLED_MODELS[0], schemes.added_table),
    "bert": ("bert-base-uncased", schemes.added_table),
    "gpt2": ("gpt2", schemes.added_table),
    "vit": ("vit-base-patch16-224", schemes.patch_table),
    "t5": ("t5-small", schemes.relative_bias),
    "rotary": ("SmolLM2-135M-Instruct", schemes.rotary),
}


class SchemeRequest(Request):
    scheme: SchemeName
    head: Index = 0

    @property
    def model(self) -> str:
        return SCHEMES[self.scheme][0]


class FamilyRequest(Request):
    model: Name
    text: str


class DrawnScheme(TypedDict):
    model: str
    heads: int
    head: int
    table: PackedFloats
    effect: PackedFloats
    figure: Figure | None


class AppliedMask(TypedDict):
    queries: Axis
    keys: Axis
    mask: PackedFlags


def scheme(host: Host, request: SchemeRequest) -> DrawnScheme:
    found = host.measured(SCHEMES[request.scheme][1], request.model)
    heads = len(found.effect) if found.effect.ndim == 3 else 0
    head = min(request.head, heads - 1)
    figure = None
    if request.scheme == "t5":
        offsets = range(-(schemes.LENGTH // 2), schemes.LENGTH // 2 + 1)
        series = Series(say("schemes.head", head=head), offsets, found.table[head].tolist())
        figure = pack_figure(curves([series], say("schemes.offset"), say("value.bias")))
    return {
        "model": request.model,
        "heads": heads,
        "head": head,
        "table": pack_floats(found.table),
        "effect": pack_floats(found.effect[head] if heads else found.effect),
        "figure": figure,
    }


def family_masks(host: Host, request: FamilyRequest) -> dict[str, AppliedMask]:
    """Return, by kind of attention, the mask that the model's first layer applied to the sentence."""
    prefix = host.model(request.model).can.german_prompt or ""
    run = host.run(Scene(model=request.model, text=prefix + request.text))
    masks: dict[str, AppliedMask] = {}
    for kind, attention in run.attention.items():
        queries, keys = token_axes(attention, kind)
        masks[kind] = {"queries": queries, "keys": keys, "mask": pack_flags(attention.mask[0, 0])}
    return masks
