"""The parts of a GPT or a BERT, with their shapes for the user's text, and how it differs from the paper's model."""

from typing import Any, Literal, cast

from typing_extensions import TypedDict

from attention_lab.experiments.structure import DiagramBox, ModuleCall, Role, Structure, UnknownStructure, structure_of
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.payloads.packing import PackedFloats, pack_floats
from attention_lab.runners.base import BaseRunner
from attention_lab.ui.scene import Scene
from attention_lab.ui.serving.host import Host

WIDEST_DRAWN = 4096
MOST_TOKENS = 128
"""Every module's result is kept until the pass ends, which for a long text would take gigabytes."""


class CalledModule(TypedDict):
    name: str
    type: str
    given: tuple[int, ...]
    result: tuple[int, ...]
    parameters: int


class ModelPart(TypedDict):
    role: Role | Literal["tokens"]
    where: Literal["before", "layer", "after"]
    skips: int
    shape: tuple[int, ...]
    modules: list[CalledModule]
    vector: PackedFloats | None
    """The last token's result. None where it is too wide to draw, or where tokens have no rows of their own."""


class Design(TypedDict):
    """The choices in which models differ."""

    stacks: Literal["both", "encoder", "decoder"]
    pre_norm: bool
    norm: Literal["layer_norm", "rms_norm"]
    gated: bool
    activation: str
    positions: Literal["waves", "learned", "rotary", "other"]
    layers: int
    heads: int
    key_heads: int
    d_model: int
    d_k: int
    d_ff: int
    parameters: int


class ModelStructure(TypedDict):
    tokens: list[tuple[str, int]]
    """Labels and ids."""
    layer: int
    parts: list[ModelPart]
    design: Design


def structure(host: Host, scene: Scene) -> ModelStructure:
    runner = host.model(scene.model)
    model: Any = getattr(runner, "module", None)
    if len(runner.sizes) != 1 or runner.can.reads != "text" or not hasattr(model, "set_attn_implementation"):
        raise InputError(say("structure.unknown"))
    [(layers, _)] = runner.sizes.values()
    source, layer = runner.prepare_unanswered(scene.text).source, min(scene.layer, layers - 1)
    if len(source) > MOST_TOKENS:
        raise InputError(say("structure.long", count=len(source), limit=MOST_TOKENS))
    try:
        found = structure_of(model, source.ids, layer)
    except UnknownStructure as error:
        raise InputError(say("structure.unknown")) from error
    tokens = ModelPart(role="tokens", where="before", skips=0, shape=(1, len(source)), modules=[], vector=None)
    places = {"before": found.before, "layer": found.layer, "after": found.after}
    return {
        "tokens": [(piece.label, piece.id) for piece in source.pieces],
        "layer": layer,
        "parts": [tokens, *(_described(part, where, len(source)) for where in places for part in places[where])],
        "design": _design(runner, model, found),
    }


def _described(part: DiagramBox, where: Any, length: int) -> ModelPart:
    shape = tuple(part.result.shape)
    drawn = shape[-2] == length and shape[-1] <= WIDEST_DRAWN
    return {
        "role": part.role,
        "where": where,
        "skips": part.skips,
        "shape": shape,
        "modules": [_module(call) for call in part.calls],
        "vector": pack_floats(part.result.flatten(end_dim=-2)[-1].float().cpu().numpy()) if drawn else None,
    }


def _module(call: ModuleCall) -> CalledModule:
    return {
        "name": call.name,
        "type": type(call.module).__name__,
        "given": tuple(call.given.shape),
        "result": tuple(call.result.shape),
        "parameters": sum(each.numel() for each in call.module.parameters()),
    }


def _design(runner: BaseRunner, model: Any, found: Structure) -> Design:
    [(stack, (layers, heads))] = runner.sizes.items()
    config, roles = model.config, [part.role for part in (*found.before, *found.layer)]
    activations = (
        getattr(config, name, None) for name in ("hidden_activation", "hidden_act", "activation_function", "activation")
    )
    attention, feed = (found.part(role).calls[-1] for role in ("attention", "feed"))
    return {
        "stacks": cast(Literal["encoder", "decoder"], stack),
        "pre_norm": found.pre_norm,
        "norm": "rms_norm" if "rms_norm" in roles else "layer_norm",
        "gated": found.gated,
        "activation": str(next(filter(None, activations), "")),
        "positions": "rotary" if runner.can.rotary else "learned" if "positions" in roles else "other",
        "layers": layers,
        "heads": heads,
        "key_heads": getattr(config, "num_key_value_heads", None)
        or (1 if getattr(config, "multi_query", False) else heads),
        "d_model": attention.result.size(-1),
        "d_k": attention.given.size(-1) // heads,
        "d_ff": feed.given.size(-1),
        "parameters": sum(each.numel() for each in model.parameters()),
    }
