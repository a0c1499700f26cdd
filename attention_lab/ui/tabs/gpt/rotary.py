"""One head's scores before and after a sentence is given other positions."""

import torch
from pydantic import Field
from torch import Tensor
from typing_extensions import TypedDict

from attention_lab.analysis.words import pieces_of
from attention_lab.locales import say
from attention_lab.model import InputError, listening
from attention_lab.payloads.axes import Axis, axis
from attention_lab.payloads.packing import PackedFlags, PackedFloats, pack_flags, pack_floats
from attention_lab.runners.recording import Recorder, as_array
from attention_lab.runs.ranges import check_place
from attention_lab.ui.scene import Scene
from attention_lab.ui.serving.host import Host

from .reading import read_scene

MOST_TOKENS = 24


class RotaryScene(Scene):
    shift: int = Field(default=0, ge=0, le=500)
    """How many places the whole sentence moves."""
    gap: int = Field(default=0, ge=0, le=100)
    """How many more its last token does."""


class TurningPair(TypedDict):
    """Two of a head's numbers as an arrow: in the last token's query and the key before it, as they were and are."""

    number: int
    query: list[list[float]]
    key: list[list[float]]


class Moved(TypedDict):
    tokens: Axis
    positions: list[int]
    scores: PackedFloats
    """[before and after, query, key]"""
    mask: PackedFlags
    difference: float
    """The largest between two scores that the mask lets through."""
    pairs: list[TurningPair]
    """A few, from the fastest to the slowest. There are none if the model does not turn its numbers in such pairs."""
    layers: int
    heads: int


@torch.no_grad()
def moved_sentence(host: Host, scene: RotaryScene) -> Moved:
    gpt, sentence = read_scene(host, scene, MOST_TOKENS)
    layer, head, length = scene.layer, scene.head or 0, len(sentence)
    check_place(gpt.prepare_unanswered(sentence).shapes, "decoder", layer=layer, head=head)
    usual = torch.arange(length, device=gpt.device)
    moved = usual + scene.shift + scene.gap * (usual == length - 1)
    if moved[-1] >= (limit := gpt.module.config.get_text_config().max_position_embeddings):
        raise InputError(say("rotary.too_far", limit=limit))
    ids = torch.tensor([sentence.ids] * 3, device=gpt.device)
    with listening(recorder := Recorder("q", "k", "scores", "mask")):
        # With no mask, transformers would take a jump in the positions for the start of another text.
        positions, whole = torch.stack([usual, moved, usual + 1]), torch.ones_like(ids)
        gpt.call(input_ids=ids, position_ids=positions, attention_mask=whole, use_cache=False)
    q, k, scores = (recorder.seen["decoder", layer, name][:, head].float() for name in ("q", "k", "scores"))
    mask = recorder.seen["decoder", layer, "mask"].expand(3, 1, length, length)[0, 0]
    return {
        "tokens": axis(pieces_of(sentence), "target"),
        "positions": moved.tolist(),
        "scores": pack_floats(as_array(scores[:2])),
        "mask": pack_flags(as_array(mask)),
        "difference": float((scores[1] - scores[0])[mask].abs().max()),
        "pairs": _pairs(q[:, -1], k[:, max(0, length - 2)]) if gpt.can.rotary else [],
        "layers": gpt.sizes["decoder"][0],
        "heads": gpt.sizes["decoder"][1],
    }


def _pairs(query: Tensor, key: Tensor) -> list[TurningPair]:
    """Pair number i with number i + d/2, as Llama does. Both vectors are [usual, moved, one place on; d].

    A turn keeps an arrow's length, so the third row shows whether this model pairs its numbers in that way.
    """
    query, key = (vectors.unflatten(-1, (2, -1)).mT for vectors in (query, key))
    lengths, count = query.norm(dim=-1), query.size(1)
    if not torch.allclose(lengths[0], lengths[2], atol=0.02 * float(lengths.max())):
        return []
    chosen = sorted({0, count // 8, count // 4, count // 2, count - 1})
    return [{"number": at, "query": query[:2, at].tolist(), "key": key[:2, at].tolist()} for at in chosen]
