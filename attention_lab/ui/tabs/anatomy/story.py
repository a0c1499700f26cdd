"""The story of one head: vectors become queries, keys and values, and their match decides what is mixed."""

from dataclasses import replace
from typing import Literal, cast

import numpy as np
from typing_extensions import TypedDict

from attention_lab.analysis.words import words_of
from attention_lab.model import MultiHeadAttention
from attention_lab.payloads.packing import PackedFlags, PackedFloats, pack_flags, pack_floats
from attention_lab.runners.own.runner import Runner
from attention_lab.runs.attention import Attention, Floats
from attention_lab.runs.intervention import Kind
from attention_lab.runs.run import Run
from attention_lab.runs.sentence import Sentence
from attention_lab.ui.scene import Scene
from attention_lab.ui.serving.host import Host

StoryStep = Literal["vector", "query", "key", "score", "weight", "value", "mix"]

CORNER = 8, 12
"""The rows and columns of each learned matrix that are drawn."""


class Story(TypedDict):
    """One head's arithmetic for every query, so that choosing another word needs no request."""

    kind: Kind
    layer: int
    head: int
    query: int
    """The position of the query that reads another word most clearly."""
    queries: list[str]
    keys: list[str]
    written: list[str] | None
    """In the decoder, the token that each query's step goes on to write."""
    special: list[bool]
    """For each key, whether it is a marker such as <s>."""
    query_inputs: PackedFloats
    key_inputs: PackedFloats | None
    """None in self-attention, where keys are made from the same vectors as queries."""
    corners: PackedFloats
    """[3, row, column]: a corner of this head's W_Q, W_K and W_V."""
    q: PackedFloats
    k: PackedFloats
    v: PackedFloats
    scores: PackedFloats
    mask: PackedFlags
    weights: PackedFloats
    output: PackedFloats


def story(host: Host, scene: Scene) -> Story:
    """Return the story of the scene's head, or of a clear one. It ignores edits, which the captions would not fit."""
    model = host.textbook_model(scene.model)
    run = host.run(Scene(model=scene.model, text=scene.text), details=True)
    if scene.head is not None:
        run.pick(scene.kind, layer=scene.layer, head=scene.head)
        return story_of(model, run, scene.kind, scene.layer, scene.head)
    return story_of(model, run, scene.kind, *working_head(run.pick(scene.kind)))


def story_of(model: Runner, run: Run, kind: Kind, layer: int, head: int) -> Story:
    attention = run.attention[kind]
    details, place = attention.arithmetic, (layer, head)
    return {
        "kind": kind,
        "layer": layer,
        "head": head,
        "query": int(clarity(attention)[place].argmax()),
        "queries": attention.query_tokens,
        "keys": attention.key_tokens,
        "written": run.target.labels[1:] if run.target and kind != "encoder" else None,
        "special": [piece.special for piece in attention.keys.pieces],
        "query_inputs": pack_floats(_input_of(run, kind, layer)),
        "key_inputs": pack_floats(_input_of(run, "encoder", len(run.attention["encoder"].weights)))
        if kind == "cross"
        else None,
        "corners": pack_floats(_corners(model, kind, layer, head)),
        "q": pack_floats(details.q[place]),
        "k": pack_floats(details.k[place]),
        "v": pack_floats(details.v[place]),
        "scores": pack_floats(details.scores[place]),
        "mask": pack_flags(attention.mask[place]),
        "weights": pack_floats(attention.weights[place]),
        "output": pack_floats(details.heads[place]),
    }


def working_head(attention: Attention, query: int | None = None) -> tuple[int, int]:
    """Return the layer and head in which that query, or the text as a whole, reads other words most clearly.

    Weight beyond 80% counts against a head, because a mix of one value shows no mixing.
    """
    rows = clarity(replace(attention, weights=np.minimum(attention.weights, 1.6 - attention.weights)))
    merit = rows.max(axis=-1) + rows.mean(axis=-1) if query is None else rows[..., query]
    layer, head = np.unravel_index(merit.argmax(), merit.shape)
    return int(layer), int(head)


def clarity(attention: Attention) -> Floats:
    """Return [layer, head, query]: how well a row shows one word reading another.

    That is its largest weight on another word, counted for less where either token is short or only part of a word.
    """
    telling = np.outer(_wordiness(attention.queries), _wordiness(attention.keys))
    if attention.queries == attention.keys:
        for word in words_of(attention.keys):
            telling[np.ix_(word.pieces, word.pieces)] *= 0.01
    return cast(Floats, (attention.weights * telling).max(axis=-1))


def _wordiness(sentence: Sentence) -> list[float]:
    """Rate each token from 0, for a marker, to 1, for a whole word that is likely to carry meaning."""

    def rate(label: str, whole: bool) -> float:
        little = len(label) < 3 or label.lower() in ("the", "and", "der", "die", "das")
        return 0.1 if not label[-1].isalnum() else (1 if whole else 0.4) * (0.5 if little else 1)

    return [
        0 if word.special else rate(sentence.pieces[piece].label, len(word.pieces) == 1)
        for word in words_of(sentence)
        for piece in word.pieces
    ]


def _input_of(run: Run, kind: Kind, layer: int) -> Floats:
    """Return [position, d_model]: the vectors that enter that attention."""
    if kind == "cross":
        tensor = run.tensors["decoder", layer, "attention_norm"]
    else:
        tensor = run.tensors[(kind, layer - 1, "feed_norm") if layer else (kind, None, "positioned")]
    return cast(Floats, tensor[0])


def _corners(model: Runner, kind: Kind, layer: int, head: int) -> Floats:
    name = "cross_attention" if kind == "cross" else "self_attention"
    stack = "encoder" if kind == "encoder" else "decoder"
    heads = cast(MultiHeadAttention, model.module.get_submodule(f"{stack}.layers.{layer}.{name}"))
    slices = (each.weight.chunk(heads.n_heads)[head].T for each in (heads.w_q, heads.w_k, heads.w_v))
    return np.stack([each[: CORNER[0], : CORNER[1]].detach().float().cpu().numpy() for each in slices])
