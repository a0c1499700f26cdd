"""Which heads of a layer read the same keys and values, and how much of the cache that saves."""

import torch
from typing_extensions import TypedDict

from attention_lab.analysis.words import pieces_of
from attention_lab.model import listening
from attention_lab.payloads.axes import Axis, axis
from attention_lab.payloads.packing import PackedFlags, PackedFloats, pack_flags, pack_floats
from attention_lab.runners.recording import Recorder, as_array
from attention_lab.runs.ranges import check_place
from attention_lab.ui.scene import Scene
from attention_lab.ui.serving.host import Host

from .cache import cache_bytes
from .reading import read_scene

MOST_TOKENS = 24


class KeyGroups(TypedDict):
    groups: list[list[int]]
    """The heads whose keys and values were the very same numbers in this pass."""
    tokens: Axis
    weights: PackedFloats
    """[head, query, key]"""
    mask: PackedFlags
    token_bytes: int
    """What one token takes in the cache, over all layers."""
    model_bytes: int
    longest: int
    """The most tokens that the model was built for."""
    layers: int


@torch.no_grad()
def key_groups(host: Host, scene: Scene) -> KeyGroups:
    gpt, sentence = read_scene(host, scene, MOST_TOKENS)
    check_place(gpt.prepare_unanswered(sentence).shapes, "decoder", layer=scene.layer)
    with listening(recorder := Recorder("k", "v", "weights", "mask")):
        gpt.stepper(cache := gpt.new_cache())(torch.tensor([sentence.ids], device=gpt.device))
    k, v, weights, mask = (recorder.seen["decoder", scene.layer, name] for name in ("k", "v", "weights", "mask"))
    groups: dict[bytes, list[int]] = {}
    for head, read in enumerate(as_array(torch.cat([k[0], v[0]], dim=-1))):
        groups.setdefault(read.tobytes(), []).append(head)
    return {
        "groups": list(groups.values()),
        "tokens": axis(pieces_of(sentence), "target"),
        "weights": pack_floats(as_array(weights[0])),
        "mask": pack_flags(as_array(mask.expand_as(weights)[0, 0])),
        "token_bytes": cache_bytes(cache) // len(sentence),
        "model_bytes": sum(each.nbytes for each in gpt.module.parameters()),
        "longest": gpt.module.config.get_text_config().max_position_embeddings,
        "layers": gpt.sizes["decoder"][0],
    }
