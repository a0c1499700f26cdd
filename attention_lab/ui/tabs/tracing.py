"""Explore's answers to "why?": a number for every head, and what each layer would say."""

from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from attention_lab.analysis.words import merge
from attention_lab.experiments.attribution import attribution
from attention_lab.experiments.lens import logit_lens
from attention_lab.experiments.logit_difference import LogitDifference
from attention_lab.experiments.patching import patching
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.payloads.maps import Maps
from attention_lab.payloads.view import Strict, View
from attention_lab.runs.run import Floats
from attention_lab.ui.scene import Index, LongScene, Scene
from attention_lab.ui.serving.host import Host
from attention_lab.ui.serving.kept_runs import Inputs

MOST_TOKENS, MOST_PATCHED = 256, 64
"""Beyond these, one visitor would keep a large model busy for minutes. Patching takes a pass for each head."""

TypedLabel = Annotated[str, Field(max_length=500)]
ByKind = dict[str, list[list[float]]]
"""By kind of attention, layer and head."""


class Contenders(Strict):
    """The labels of two choices to compare at one step. By default they are the Run's own and the runner-up."""

    step: Index = 0
    answer: TypedLabel | None = None
    rival: TypedLabel | None = None


class RankedScene(Scene):
    query: Index
    key: Index


class PushScene(Scene):
    contenders: Contenders = Contenders()


class PatchingScene(LongScene):
    giver: str
    """The text that the heads' outputs are taken from."""


class CellWeights(TypedDict):
    query: str
    key: str
    heads: ByKind


class RankedCell(TypedDict):
    cell: CellWeights | None
    """None if this input has no such cell: a cell outlives the text in which it was chosen."""


class Traced(TypedDict):
    heads: ByKind
    step: int
    answer: str
    rival: str


class PatchedShares(Traced):
    same_answer: bool
    giver_tokens: list[str]


class Pushes(Traced):
    feed_forward: list[float]
    embedding: float
    biases: float
    difference: float
    likeliest: list[str]


class LensTable(TypedDict):
    read: list[str]
    layers: list[list[tuple[str, float]]]
    """By layer and position, the likeliest token and its probability."""


def cell_weights(host: Host, scene: RankedScene) -> RankedCell:
    """Return every head's weight in one cell. It is between whole words if the heatmap shows those."""
    run = host.run(scene, scene.view.needs_details)
    maps = Maps(run, scene.kind, View(words=scene.view.words and scene.view.measure != "scores", rows=scene.view.rows))
    queries = [group for group in maps.queries if scene.query in group.pieces]
    keys = [group for group in maps.keys if scene.key in group.pieces]
    if not (queries and keys):
        return {"cell": None}
    weights = merge(run.attention[scene.kind].weights, queries, keys)[..., 0, 0]
    return {"cell": {"query": queries[0].label, "key": keys[0].label, "heads": {scene.kind: weights.tolist()}}}


def pushes(host: Host, scene: PushScene) -> Pushes:
    model, first, given = short_inputs(host, scene, MOST_TOKENS)
    found = attribution(model, first, scene.intervention, **dict(scene.contenders), **given)
    return {
        **_traced(found.heads, found.contests[0]),
        "feed_forward": found.feed_forward.tolist(),
        "embedding": found.embedding,
        "biases": found.biases,
        "difference": found.difference,
        "likeliest": [each.label for each in found.contests[0].likeliest],
    }


def patched_shares(host: Host, scene: PatchingScene) -> PatchedShares:
    """Return each head's effect when its output is taken from the run of `giver` into the Scene's own text."""
    if host.model(scene.model).can.reads != "text":
        raise InputError(say("error.patch_picture"))
    model, _, given = short_inputs(host, scene, MOST_PATCHED)
    giver = model.alongside(model.prepare_unanswered(scene.text, **given), scene.giver)
    found = patching(model, scene.giver, scene.text, scene.intervention, **given)
    return {
        **_traced(found.heads, found.contest),
        "same_answer": found.same_answer,
        "giver_tokens": giver.source.labels,
    }


def lens(host: Host, scene: Scene) -> LensTable:
    model, first, given = short_inputs(host, scene, MOST_TOKENS)
    found = logit_lens(model, first, scene.intervention, **given)
    rows = zip(found.tokens, found.probabilities.tolist(), strict=True)
    return {"read": found.read, "layers": [list(zip(*row, strict=True)) for row in rows]}


def _traced(heads: dict[str, Floats], contest: LogitDifference) -> Traced:
    listed = {kind: each.tolist() for kind, each in heads.items()}
    return {"heads": listed, "step": contest.step, "answer": contest.answer.label, "rival": contest.rival.label}


def short_inputs(host: Host, scene: Scene, limit: int) -> Inputs:
    """Return the Scene's inputs, or refuse them if a large model would have more than `limit` tokens to trace."""
    if not host.model(scene.model).can.light:
        count = max(max(each.shape[2:]) for each in host.run(scene).attention.values())
        if count > limit:
            raise InputError(say("error.trace_size", count=count, limit=limit))
    return host.runs.inputs(scene)
