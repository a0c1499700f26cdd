"""Anatomy's Play: one token's way through the model, stop by stop, in the numbers of one forward pass."""

from collections.abc import Iterator
from typing import Literal, NotRequired

import numpy as np
from typing_extensions import TypedDict

from attention_lab.analysis.flow import written_values
from attention_lab.analysis.words import words_of
from attention_lab.payloads.packing import PackedFloats, pack_floats
from attention_lab.runs.intervention import Kind
from attention_lab.runs.run import Floats, Run
from attention_lab.runs.sentence import SPACE, Sentence
from attention_lab.ui.scene import Index, Scene
from attention_lab.ui.serving.host import Host

from .story import Story, story_of, working_head

MOST_READ = 3
"""How many of the tokens that are read get a row of their own."""

Box = Literal[
    "tokens", "embedding", "positions", "attention", "attention_norm", "feed", "feed_norm",
    "memory", "linear", "softmax", "answer",
]  # fmt: skip
VectorRole = Literal["token", "position", "placed", "read", "rest", "attended", "hidden", "fed", "sum", "normed"]


class JourneyScene(Scene):
    word: Index | None = None
    """The token's position in the text. With none, one is chosen."""


class Vector(TypedDict):
    role: VectorRole
    values: PackedFloats
    key: NotRequired[int]
    """The position of the token that is read."""


class Stop(TypedDict):
    kind: Kind
    layer: int
    box: Box
    vectors: list[Vector]
    weights: NotRequired[list[float]]
    """At attention, the weight of each token that may be read, as the mean over the heads."""


class OutputChoice(TypedDict):
    label: str
    id: int
    logit: float
    probability: float


class Journey(TypedDict):
    source: list[tuple[str, int]]
    """Labels and ids."""
    word: int
    written: list[tuple[str, int]]
    """What the decoder is given at the step that is followed. A classifier has none."""
    candidates: list[OutputChoice]
    outputs: int
    """How many tokens or labels there are to choose from."""
    last: bool
    """Whether the answer ends with this step."""
    stops: list[Stop]
    story: Story
    """The encoder's head in which the word reads another most clearly."""
    output: str
    notices: dict[str, str]


def journey(host: Host, scene: JourneyScene) -> Journey:
    """Follow a word through the model with no edits, since only there is each stop's sentence true."""
    model = host.textbook_model(scene.model)
    run = host.run(Scene(model=scene.model, text=scene.text), details=True)
    run.pick("encoder", query=scene.word)
    word = _rarest_word(run.source) if scene.word is None else scene.word
    stops = [*_stack(run, "encoder", word)]
    end: Kind = "decoder" if run.target else "encoder"
    step = _step_that_reads(run, word) if run.target else 0
    if run.target:
        stops += [_stop("encoder", 0, "memory", token=_leaving(run, "encoder", word))]
        stops += _stack(run, "decoder", step, word)
    stops += [
        _stop(end, 0, "linear", token=_leaving(run, end, step)),
        _stop(end, 0, "softmax"),
        _stop(end, 0, "answer"),
    ]
    logits = run.tensors["output", None, "logits"]
    return {
        "source": _labelled(run.source),
        "word": word,
        "written": _labelled(run.target[: step + 1]) if run.target else [],
        "candidates": _candidates(run, step),
        "outputs": logits.shape[-1],
        "last": step >= len(run.steps) - 1,
        "stops": stops,
        "story": story_of(model, run, "encoder", *working_head(run.attention["encoder"], word)),
        "output": run.output,
        "notices": dict(run.notices),
    }


def _labelled(sentence: Sentence) -> list[tuple[str, int]]:
    return [(piece.label, piece.id) for piece in sentence.pieces]


def _rarest_word(source: Sentence) -> int:
    """Return the position of a rare word, whole if possible. The vocabulary lists its commonest pieces first."""
    word = max(
        words_of(source),
        key=lambda each: (not each.special, len(each.label) > 2, len(each.pieces) == 1, source.ids[each.pieces[0]]),
    )
    return max(word.pieces, key=lambda position: len(source.labels[position].strip(SPACE)))


def _step_that_reads(run: Run, word: int) -> int:
    """Return the decoder's step that gives that token the most weight in its last layer, over all heads."""
    return int(run.attention["cross"].weights[-1, :, :, word].mean(axis=0).argmax())


def _row(run: Run, kind: str, layer: int | None, name: str, position: int) -> Floats:
    tensor = run.tensors[kind, layer, name]
    return np.asarray(tensor.reshape(tensor.shape[-2:])[position], dtype=np.float32)


def _leaving(run: Run, stack: str, position: int) -> Floats:
    return _row(run, stack, len(run.attention[stack].weights) - 1, "feed_norm", position)


def _stop(kind: Kind, layer: int, box: Box, **vectors: Floats) -> Stop:
    rows = [Vector(role=role, values=pack_floats(values)) for role, values in vectors.items()]  # type: ignore[typeddict-item]
    return {"kind": kind, "layer": layer, "box": box, "vectors": rows}


def _stack(run: Run, stack: Kind, position: int, word: int | None = None) -> Iterator[Stop]:
    """Yield the stops of one position in one stack. In cross attention, the source token `word` always has a row."""
    embedded, placed, x = (_row(run, stack, None, name, position) for name in ("embedding", "positions", "positioned"))
    yield _stop(stack, 0, "tokens")
    yield _stop(stack, 0, "embedding", token=embedded)
    yield _stop(stack, 0, "positions", token=embedded, position=placed, placed=x)
    kinds: tuple[Kind, ...] = ("encoder",) if stack == "encoder" else ("decoder", "cross")
    for layer in range(len(run.attention[stack].weights)):
        for kind in kinds:
            names = "attended", "attention_residual", "attention_norm"
            attended, total, normed = (_row(run, kind, layer, name, position) for name in names)
            yield _reading(run, kind, layer, position, word if kind == "cross" else None)
            yield _stop(kind, layer, "attention_norm", token=x, attended=attended, sum=total, normed=normed)
            x = normed
        names = "fed", "feed_residual", "feed_norm"
        fed, total, normed = (_row(run, stack, layer, name, position) for name in names)
        yield _stop(stack, layer, "feed", token=x, hidden=_row(run, stack, layer, "hidden", position), fed=fed)
        yield _stop(stack, layer, "feed_norm", token=x, fed=fed, sum=total, normed=normed)
        x = normed


def _reading(run: Run, kind: Kind, layer: int, position: int, kept: int | None) -> Stop:
    """Return attention's stop. A token's row is its value through W_O, times its weight, summed over the heads."""
    attention = run.attention[kind].layers(slice(layer, layer + 1))
    weights = attention.weights[0, :, position, : position + 1 if kind == "decoder" else None]
    mean = weights.mean(axis=0)
    chosen = sorted(range(len(mean)), key=lambda key: (key != kept, -mean[key]))[:MOST_READ]
    chosen.sort(key=lambda key: -mean[key])
    parts = np.einsum("hk,hkd->kd", weights[:, chosen], written_values(attention)[0][:, chosen])
    attended = _row(run, kind, layer, "attended", position)
    stop = _stop(kind, layer, "attention", rest=attended - parts.sum(axis=0), attended=attended)
    stop["vectors"][:0] = [
        {"role": "read", "values": pack_floats(part), "key": key} for key, part in zip(chosen, parts, strict=True)
    ]
    return {**stop, "weights": mean.tolist()}


def _candidates(run: Run, step: int) -> list[OutputChoice]:
    """Return the likeliest first, and so in the order of their logits."""
    likeliest = run.steps[step].candidates if run.steps else sorted(run.probabilities.items(), key=lambda x: -x[1])[:5]
    logits = _row(run, "output", None, "logits", step)
    return [
        {"label": label, "id": int(index), "logit": float(logits[index]), "probability": probability}
        for (label, probability), index in zip(likeliest, np.argsort(-logits), strict=False)
    ]
