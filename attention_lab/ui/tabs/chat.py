"""Explore's view of a conversation or a long text: the text itself, shaded by what is read."""

from dataclasses import replace
from itertools import count, pairwise
from typing import ClassVar

import numpy as np
from typing_extensions import TypedDict

from attention_lab.analysis.inside import inside
from attention_lab.analysis.shading import (
    head_shares,
    is_continuation,
    layer_rows,
    mean_row,
    rows_of,
    sentence_maps,
    sentence_starts,
    whole_text,
)
from attention_lab.analysis.sinks import find_sinks
from attention_lab.analysis.words import Group, pieces_of
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.payloads.arithmetic import Arithmetic, cell_arithmetic
from attention_lab.payloads.axes import Axis, axis
from attention_lab.payloads.packing import PackedFlags, PackedFloats, pack_flags, pack_floats
from attention_lab.payloads.text import TextRun, has_maps, text_run, token_texts
from attention_lab.payloads.view import Strict, View
from attention_lab.runners.layer_breaks import layer_reached
from attention_lab.runners.long_attention import LongAttention
from attention_lab.runs.attention import Floats
from attention_lab.runs.intervention import UNEDITED
from attention_lab.runs.run import Run
from attention_lab.ui.scene import Index, Scene
from attention_lab.ui.serving.host import Host
from attention_lab.ui.serving.scheduler import tell_part, tell_progress

from .explore import EveryHead, every_head
from .settings import ModelDescription, describe_model

FEW_TOKENS = 48
"""Up to this many, a text opens on its maps."""
LISTED_KEYS, LABEL_LENGTH = 10, 22

Span = tuple[Index, Index]
"""The first token, and the one after the last."""


class Heads(Strict):
    """One head. With no head, the mean of a layer, and with no layer the mean of all."""

    layer: Index | None = None
    head: Index | None = None


class StopScene(Scene):
    lane: ClassVar[str] = "quick"


class ShadingScene(Scene):
    heads: Heads = Heads()
    span: Span | None = None
    """The tokens whose reading is shown. None is the whole reply."""
    towards: Span | None = None
    """The tokens for which each head's weight is added up. None is all that the user wrote."""


class MapScene(Scene):
    zoom: tuple[Index, Index] | None = None
    """The row and the column of the map by sentence, to be shown token by token."""


class TextCellScene(Scene):
    span: Span | None = None
    query: Index | None = None
    """None is the span's first row."""
    key: Index | None = None
    """None is the key that the query reads most, but for sinks."""


class AsText(TypedDict):
    text: TextRun
    model: ModelDescription


class Continuation(TypedDict):
    shown: AsText | EveryHead


class StoppedReply(TypedDict):
    tokens: int | None


class Shading(TypedDict):
    weights: PackedFloats
    """[key]"""
    heads: list[list[float]]


class TextMap(TypedDict):
    queries: Axis
    keys: Axis
    values: PackedFloats
    mask: PackedFlags
    zoomed: bool


class TextCell(TypedDict):
    cell: Arithmetic
    """Its lists by key have only the `listed` keys, and its `key` counts in those."""
    listed: list[int]
    other_keys: int
    other_powers: float
    sharing: list[int]
    """The heads that have the same keys and values as this one."""


def continuation(host: Host, scene: Scene) -> Continuation:
    """Stream a GPT's reply, and return it as text, or with every head's map if the text is short."""
    tokens = count(1)

    def tell_reply(reply: str) -> None:
        tell_part({"reply": reply, "tokens": next(tokens)})

    unedited = scene.but(intervention=UNEDITED)
    before = host.runs.streamed(unedited, tell_progress, None if scene.intervention else tell_reply)
    wanted = len(before.source) > FEW_TOKENS if scene.view.as_text is None else scene.view.as_text
    if not is_continuation(before) or (has_maps(before) and not wanted):
        return {"shown": every_head(host, scene)}
    run = replace(host.runs.streamed(scene, tell_progress, tell_reply), before=before) if scene.intervention else before
    model, text = host.model(scene.model), text_run(run, _sinks(host, scene, run))
    return {"shown": {"text": text, "model": describe_model(model.can, model.sizes)}}


def stop_writing(host: Host, scene: StopScene) -> StoppedReply:
    return {"tokens": host.runs.stop(scene)}


def shading(host: Host, scene: ShadingScene) -> Shading:
    run = followed(host, scene)
    attention, rows = run.pick("decoder", **dict(scene.heads)), rows_of(run, scene.span)
    by_head = host.runs.derived(scene, ("rows", *rows), lambda: mean_row(attention, rows, layer_reached))
    counted = np.zeros(attention.shape.key, dtype=np.float32)
    if scene.towards:
        counted[slice(*scene.towards)] = 1
    else:
        counted[: len(run.source)] = [not piece.special for piece in run.source.pieces]
    counted[_sinks(host, scene, run)] = 0
    weights = np.einsum("lh,lhk->k", head_shares(attention.on, **dict(scene.heads)), by_head)
    return {"weights": pack_floats(weights), "heads": np.einsum("lhk,k->lh", by_head, counted).tolist()}


def text_map(host: Host, scene: MapScene) -> TextMap:
    """Return the map of the Scene's head or layer by sentence, or one cell of that token by token."""
    run = followed(host, scene)
    attention, sinks = run.pick("decoder", layer=scene.layer, head=scene.head), _sinks(host, scene, run)
    shares, starts = head_shares(attention.on, scene.layer, scene.head)[scene.layer], sentence_starts(run)
    spans = [range(*each) for each in pairwise([*starts, attention.shape.key])]
    zoom = scene.zoom if scene.zoom and max(scene.zoom) < len(spans) else None
    if zoom:
        (rows, columns), tokens = (spans[at] for at in zoom), pieces_of(attention.keys)
        kept = [at for at in columns if at not in sinks] or list(columns)
        queries, keys = [tokens[at] for at in rows], [tokens[at] for at in kept]
        by_head: Floats = np.concatenate([part[..., kept] for part in layer_rows(attention, scene.layer, rows)], axis=1)
    else:
        texts = token_texts(whole_text(run))
        queries = keys = [Group(_label("".join(texts[at] for at in span)), tuple(span), False) for span in spans]
        by_head = host.runs.derived(
            scene, ("map", scene.layer), lambda: sentence_maps(attention, scene.layer, starts, sinks, layer_reached)
        )
    hidden = {key.position for key in scene.intervention.hidden}
    first_read = [min(set(key.pieces) - hidden, default=np.inf) for key in keys]
    return {
        "queries": axis(queries, "target"),
        "keys": axis(keys, "target"),
        "values": pack_floats(np.tensordot(shares, by_head, axes=1)),
        "mask": pack_flags(np.greater_equal.outer([query.pieces[-1] for query in queries], first_read)),
        "zoomed": zoom is not None,
    }


def text_cell(host: Host, scene: TextCellScene) -> TextCell:
    """Return one cell's arithmetic. Of its row's thousands of keys, only the heaviest are listed."""
    run, layer, head = followed(host, scene), scene.layer, scene.head or 0
    sinks, attention = _sinks(host, scene, run), run.pick("decoder", layer=layer, head=head)
    if not isinstance(attention, LongAttention) or scene.intervention.replaces_heads:
        run = host.runs.of(scene, details=True, along_new=True)
    keys = [run.attention["decoder"].row_details(layer, each, 0).k for each in range(attention.shape.head)]
    length = attention.shape.key
    query = scene.query if scene.query is not None and scene.query < length else rows_of(run, scene.span)[0]
    row = inside(run, "decoder", layer, head, query, 0)
    heaviest = np.argsort(-row.weights[: query + 1], kind="stable")[:LISTED_KEYS].tolist()
    key = scene.key
    if key is None or key >= length:
        key = next((each for each in heaviest if each not in sinks), heaviest[0])
    listed = sorted({*heaviest, key})
    scaled = host.model(scene.model).can.scaled
    return {
        "cell": cell_arithmetic(run, "decoder", layer, head, query, key, View(), scaled, listed),
        "listed": listed,
        "other_keys": int(np.delete(row.mask, listed).sum()),
        "other_powers": float(np.delete(row.powers, listed).sum()),
        "sharing": [each for each, own in enumerate(keys) if np.array_equal(own, keys[head])],
    }


def followed(host: Host, scene: Scene) -> Run:
    """Return the Run that the text on show is of. After an edit, that is the Run of the new reply."""
    run = host.runs.of(scene, along_new=True)
    if not is_continuation(run):
        raise InputError(say("text.not_gpt"))
    return run


def _sinks(host: Host, scene: Scene, run: Run) -> list[int]:
    return host.runs.derived(scene, "sinks", lambda: find_sinks(run.attention["decoder"]))


def _label(text: str) -> str:
    words = " ".join(text.split()) or "↵"
    return words if len(words) <= LABEL_LENGTH else f"{words[: LABEL_LENGTH - 1]}…"
