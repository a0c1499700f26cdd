"""The Anatomy tab's diagram: any block of the model, on the user's sentence."""

from typing import NotRequired

import numpy as np
import torch
from latex2mathml.converter import convert
from pydantic import Field
from typing_extensions import TypedDict

from attention_lab.analysis.words import Group, pieces_of
from attention_lab.bounds import one_of
from attention_lab.locales import say
from attention_lab.model import InputError, Tokenizer
from attention_lab.payloads.axes import Axis, Side, axis, token_axes
from attention_lab.payloads.packing import PackedFlags, PackedFloats, pack_flags, pack_floats
from attention_lab.runs.run import Run
from attention_lab.runs.sentence import piece_label
from attention_lab.ui.scene import Index, Scene
from attention_lab.ui.serving.host import Host

from .blocks import BLOCKS, CLASSIFIER_BLOCKS, Excerpt, source_lines

PER_KEY = ("K", "V", "k", "v")
PER_CELL = ("scores", "mask", "weights")


class BlockScene(Scene):
    head: Index = 0
    block: str = Field(max_length=100)


class BlockTensor(TypedDict):
    """One tensor of a block. Its content is in exactly one of `ids`, `flags` and `values`."""

    name: str
    shape: tuple[int, ...]
    rows: Axis
    columns: NotRequired[Axis]
    ids: NotRequired[list[int]]
    flags: NotRequired[PackedFlags]
    broadcast: NotRequired[tuple[int, ...]]
    values: NotRequired[PackedFloats]
    mask: NotRequired[PackedFlags]


class OpenedBlock(TypedDict):
    formula: str
    code: list[Excerpt]
    tensors: list[BlockTensor]
    output: str
    notices: dict[str, str]


def block(host: Host, scene: BlockScene) -> OpenedBlock:
    model = host.textbook_model(scene.model)
    run = host.run(scene, details=True)
    run.pick(scene.kind, layer=scene.layer, head=scene.head)
    one_of("block", scene.block, BLOCKS)
    chosen = (BLOCKS if model.translates else BLOCKS | CLASSIFIER_BLOCKS)[scene.block]
    if {"logits", "probabilities"} & {*chosen.tensors}:
        if scene.block == ("label" if model.translates else "next_token"):
            raise InputError(say("error.no_block", block=scene.block, kind=scene.kind))
        tensors = [each for each in _output(run, model.tokenizer) if each["name"] in chosen.tensors]
    elif scene.block == "memory":
        last = scene.but(kind="encoder", layer=model.sizes["encoder"][0] - 1)
        tensors = [_tensor(run, last, "feed_norm")]
    else:
        tensors = [_tensor(run, scene, name) for name in chosen.tensors]
    return {
        "formula": convert(chosen.formula, display="block"),
        "code": source_lines(chosen),
        "tensors": tensors,
        "output": run.output,
        "notices": dict(run.notices),
    }


def _tensor(run: Run, scene: BlockScene, name: str) -> BlockTensor:
    tensor = run.tensors.get((scene.kind, scene.layer, name), run.tensors.get((scene.kind, None, name)))
    if tensor is None:
        raise InputError(say("error.no_block", block=scene.block, kind=scene.kind))
    attention = run.attention[scene.kind]
    queries, keys = token_axes(attention, scene.kind)
    described: BlockTensor = {"name": name, "shape": tensor.shape, "rows": keys if name in PER_KEY else queries}
    if name == "tokens":
        return {**described, "ids": tensor[0].tolist()}
    if name == "mask":
        mask = attention.mask[scene.layer]
        return {**described, "columns": keys, "flags": pack_flags(mask[scene.head]), "broadcast": (1, *mask.shape)}
    described["values"] = pack_floats(tensor[0, scene.head] if tensor.ndim == 4 else tensor.reshape(tensor.shape[-2:]))
    if name in PER_CELL:
        described["columns"] = keys
    if name == "weights":
        described["mask"] = pack_flags(attention.mask[scene.layer, scene.head])
    return described


def _output(run: Run, tokenizer: Tokenizer) -> list[BlockTensor]:
    """Return the probabilities and the logits of the labels, or of the two likeliest tokens of each step."""
    tensor = run.tensors["output", None, "logits"]
    logits = tensor.reshape(-1, tensor.shape[-1]).astype(np.float64)
    side: Side
    if run.target:
        shown = list(dict.fromkeys(np.argsort(-logits, axis=1)[:, :2].T.ravel().tolist()))
        rows, side, labels = pieces_of(run.target[:-1]), "target", [piece_label(tokenizer.piece(i)) for i in shown]
    else:
        shown = list(range(logits.shape[1]))
        rows, side, labels = pieces_of(run.source[:1]), "source", list(run.probabilities)
    columns = axis([Group(label, (index,), False) for index, label in enumerate(labels)], "output")
    return [
        {
            "name": name,
            "shape": tensor.shape,
            "rows": axis(rows, side),
            "columns": columns,
            "values": pack_floats(values[:, shown]),
        }
        for name, values in (("probabilities", torch.tensor(logits).softmax(dim=1).numpy()), ("logits", logits))
    ]
