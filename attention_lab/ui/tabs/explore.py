"""The Explore tab."""

from dataclasses import replace

from typing_extensions import TypedDict

from attention_lab.analysis.alignment import ROWS, Rows, word_alignment
from attention_lab.analysis.words import merge, pieces_of
from attention_lab.experiments.aligning import alignment_accuracy, best_aligned_head
from attention_lab.experiments.hiding import hiding_effects
from attention_lab.experiments.importance import head_importance
from attention_lab.experiments.induction import induction_scores
from attention_lab.experiments.pruning import prune
from attention_lab.experiments.readers import answer_positions
from attention_lab.experiments.roles import Roles, head_roles
from attention_lab.exports.tables import weight_count
from attention_lab.figures.curves import Series, curves
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.payloads.arithmetic import Arithmetic, cell_arithmetic
from attention_lab.payloads.axes import Axis, axis
from attention_lab.payloads.drawing import Figure, pack_figure
from attention_lab.payloads.heads import AllHeads, all_heads
from attention_lab.payloads.maps import HeadMap, Maps, with_mean
from attention_lab.payloads.outcome import HeadPlace, Outcome, place_of
from attention_lab.payloads.packing import PackedFloats, pack_floats
from attention_lab.ui.scene import Index, LongScene, Scene, SurveyRequest
from attention_lab.ui.serving.host import Host

from .settings import ModelDescription, describe_model
from .tracing import MOST_PATCHED, short_inputs

MOST_DIFFERENTIATED = 10_000_000
"""Importance is refused for a Run with more weights. The backward pass of a larger one needs gigabytes."""


class CellScene(Scene):
    """A Scene with one cell. It may have been chosen in a longer text, so one out of range is moved into range."""

    query: Index = 1
    key: Index | None = None
    """None is the key that the query reads most."""


class PruningScene(LongScene):
    seed: Index = 0


class EveryHead(AllHeads):
    outcome: Outcome
    model: ModelDescription


class OneHead(TypedDict):
    head: HeadMap


class Compared(OneHead):
    outcome: Outcome


class KindRoles(TypedDict):
    sentences: int
    heads: list[list[tuple[str, float, bool]]]
    """By layer and head: its strongest role, that role's share of rows, and whether that earns it a label."""


class Pruning(TypedDict):
    figure: Figure
    breaks: dict[str, int | None]
    order: list[HeadPlace]


class AlignmentChoice(TypedDict):
    layer: int
    rows: Rows


class WordAlignment(TypedDict):
    target: Axis
    source: Axis
    weights: PackedFloats
    links: list[tuple[int, int]]
    accuracy: float | None


class Alignments(TypedDict):
    best: AlignmentChoice
    choices: list[dict[Rows, WordAlignment]]


class Hiding(TypedDict):
    label: str
    words: Axis
    change: list[float]
    attention: PackedFloats
    read_from: list[int]
    """The positions that the answer is read from. `attention` is the mean of their rows."""
    tokens: int


class InductionGrid(TypedDict):
    scores: list[list[float]]
    text: str


def every_head(host: Host, scene: Scene) -> EveryHead:
    run = host.run(scene, scene.view.needs_details)
    model, first, given = host.runs.inputs(scene)
    shown = all_heads(run, scene.view)
    if model.can.textbook and model.can.german_prompt is not None:
        cross = shown["kinds"]["cross"]
        cross["clearest"] = host.measured(best_aligned_head, scene.model) or cross["clearest"]
    if scene.view.importance and run.task and model.answers.rows(run.task):
        if weight_count(run) > MOST_DIFFERENTIATED:
            raise InputError(say("error.importance_size"))
        for kind, importance in head_importance(model, first, scene.intervention, **given).items():
            shown["kinds"][kind]["importance"] = importance.tolist()
    return {**shown, "outcome": host.outcome(scene, run), "model": describe_model(model.can, model.sizes)}


def one_head(host: Host, scene: Scene) -> OneHead:
    """Return the selected head's map in full precision."""
    run = host.run(scene, scene.view.needs_details)
    return {"head": Maps(run, scene.kind, scene.view).packed_head(scene.layer, scene.head)}


def compared(host: Host, scene: Scene) -> Compared:
    return {**one_head(host, scene), "outcome": host.outcome(scene, host.run(scene, scene.view.needs_details))}


def arithmetic(host: Host, scene: CellScene) -> Arithmetic:
    """Return the arithmetic of one cell. A layer's mean has none, so head 0 stands in for it."""
    run, head = host.run(scene, details=True), scene.head or 0
    weights = run.pick(scene.kind, layer=scene.layer, head=head).weights[scene.layer, head]
    query = min(scene.query, len(weights) - 1)
    key = scene.key if scene.key is not None and scene.key < weights.shape[1] else int(weights[query].argmax())
    scaled = host.model(scene.model).can.scaled
    return cell_arithmetic(run, scene.kind, scene.layer, head, query, key, scene.view, scaled)


def roles(host: Host, request: SurveyRequest) -> dict[str, KindRoles]:
    return {kind: _kind_roles(found) for kind, found in host.measured(head_roles, request.model).items()}


def _kind_roles(found: Roles) -> KindRoles:
    layers, heads = map(range, found.shares["special"].shape)
    rows = [[(*found.strongest(layer, head), bool(found.label(layer, head))) for head in heads] for layer in layers]
    return {"sentences": found.sentences, "heads": rows}


def pruning(host: Host, scene: PruningScene) -> Pruning:
    """Return the pruning curves. They start with every head on, whatever the edits, and a pruned head gives zeros."""
    if not host.model(scene.model).can.pruning:
        raise InputError(say("prune.unable"))
    model, text, given = short_inputs(host, scene, MOST_PATCHED)
    edits = replace(scene.intervention, heads_off=(), mean_ablation=False)
    pruned = prune(model, text, edits, seed=scene.seed, **given)
    by_name = dict(zip(("ranked", "random"), pruned, strict=True))
    figure = curves(
        [Series(say(f"prune.{name}"), range(len(c.probability)), c.probability) for name, c in by_name.items()],
        say("prune.x"),
        say("prune.y.classifier" if model.can.classifies else "prune.y.translator"),
        marks=[(c.breaks_at, say(f"prune.mark.{name}")) for name, c in by_name.items() if c.breaks_at],
        y_range=(0, 1.03),
    )
    return {
        "figure": pack_figure(figure),
        "breaks": {name: curve.breaks_at for name, curve in by_name.items()},
        "order": [place_of(head) for head in pruned[0].order],
    }


def alignment(host: Host, scene: LongScene) -> Alignments:
    """Return a word alignment for each layer and each kind of row, and say which is the most accurate."""
    run, accuracy = host.run(scene), host.measured(alignment_accuracy, scene.model)
    usual = word_alignment(run)

    def described(layer: int, rows: Rows) -> WordAlignment:
        found = word_alignment(run, layer, rows)
        return {
            "target": axis(found.target, "target", shift=int(rows == "predicted")),
            "source": axis(found.source, "source"),
            "weights": pack_floats(found.weights),
            "links": found.links,
            "accuracy": accuracy.get((layer, rows)),
        }

    layer, rows = max(accuracy, key=accuracy.__getitem__, default=(usual.layer, usual.rows))
    layers = range(len(run.attention["cross"].weights))
    return {
        "best": {"layer": layer, "rows": rows},
        "choices": [{rows: described(layer, rows) for rows in ROWS} for layer in layers],
    }


def hiding(host: Host, scene: LongScene) -> Hiding:
    """Return the attention that each word gets from where the answer is read, and the effect of hiding that word."""
    model, run = host.model(scene.model), host.run(scene)
    assert run.task
    effects = hiding_effects(model, scene.text, scene.intervention, pair=scene.pair)
    attention, read_from = run.attention["encoder"], list(answer_positions(model, run.task))
    rows = with_mean(attention, attention.rows(read_from).mean(axis=2, keepdims=True))
    return {
        "label": effects.label,
        "words": axis(effects.words, "source"),
        "change": effects.change,
        "attention": pack_floats(merge(rows, pieces_of(run.source)[:1], effects.words)),
        "read_from": read_from,
        "tokens": len(run.source),
    }


def induction(host: Host, request: SurveyRequest) -> InductionGrid:
    found = host.measured(induction_scores, request.model)
    return {"scores": found.induction.tolist(), "text": found.text}
