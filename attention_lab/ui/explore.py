"""The Explore tab."""

from dataclasses import asdict

from attention_lab.analysis.alignment import ROWS, Rows, word_alignment
from attention_lab.analysis.spread import attention_distance, clearest_head, entropy
from attention_lab.analysis.words import merge, pieces_of, words_of
from attention_lab.experiments.hiding import hiding_effects
from attention_lab.experiments.importance import head_importance
from attention_lab.experiments.pruning import prune
from attention_lab.figures.curves import Series, curves
from attention_lab.figures.theme import as_json
from attention_lab.locales import say

from .host import Handler, Host, Payload
from .maps import axis, maps, needs_details, with_mean
from .outcome import outcome
from .packing import pack_flags, pack_floats, pack_maps
from .scene import Index, ModelId, Request, Scene


class ModelRequest(Request):
    model: ModelId


class PruningScene(Scene):
    seed: Index = 0


def every_head(host: Host, scene: Scene) -> Payload:
    """All that the browser needs to move between heads without asking again."""
    run = host.run(scene, needs_details(scene.view))
    kinds = {
        kind: {
            **maps(run, kind, scene.view).packed(),
            "on": attention.on.tolist(),
            "entropy": entropy(attention).tolist(),
            "distance": attention_distance(attention).tolist(),
            "clearest": clearest_head(run, kind),
        }
        for kind, attention in run.attention.items()
    }
    if scene.view.importance:
        found = head_importance(host.model(scene.model), scene.text, scene.intervention, target=scene.target)
        for kind, importance in found.items():
            kinds[kind]["importance"] = importance.tolist()
    reading = None
    if cross := run.attention.get("cross"):
        words = words_of(cross.keys)
        weights = merge(with_mean(run, "cross", cross.weights), pieces_of(cross.queries), words)
        reading = {"words": axis(words, "source"), "weights": pack_maps(weights)}
    return {"kinds": kinds, "reading": reading, "outcome": outcome(host, scene, run)}


def one_head(host: Host, scene: Scene) -> Payload:
    """The selected head in full precision."""
    run = host.run(scene, needs_details(scene.view))
    head = maps(run, scene.kind, scene.view).packed_head(scene.layer, scene.head)
    return {"head": head, "outcome": outcome(host, scene, run)}


def arithmetic(host: Host, scene: Scene) -> Payload:
    """Every number inside the selected head, so that the browser can open any of its cells."""
    at = scene.layer, scene.head or 0
    attention = host.run(scene, details=True).pick(scene.kind, layer=at[0], head=at[1])
    details = attention.arithmetic
    return {
        **{name: pack_floats(getattr(details, name)[at]) for name in ("q", "k", "v", "scores", "heads")},
        "weights": pack_floats(attention.weights[at]),
        "mask": pack_flags(attention.mask[at]),
        "divisor": details.divisor,
        "on": bool(attention.on[at]),
        "keys": attention.key_tokens,
    }


def roles(host: Host, request: ModelRequest) -> Payload:
    described = {}
    for kind, found in host.roles(request.model).items():
        layers, heads = map(range, found.shares["special"].shape)
        described[kind] = {
            "sentences": found.sentences,
            "heads": [[[*found.strongest(layer, h), bool(found.label(layer, h))] for h in heads] for layer in layers],
        }
    return described


def pruning(host: Host, scene: PruningScene) -> Payload:
    model = host.model(scene.model)
    pruned = prune(model, scene.text, scene.intervention, target=scene.target, seed=scene.seed)
    by_name = dict(zip(("ranked", "random"), pruned, strict=True))
    figure = curves(
        [Series(say(f"prune.{name}"), range(len(c.probability)), c.probability) for name, c in by_name.items()],
        say("prune.x"),
        say("prune.y.translator" if model.translates else "prune.y.classifier"),
        marks=[(c.breaks_at, say(f"prune.mark.{name}")) for name, c in by_name.items() if c.breaks_at],
        y_range=(0, 1.03),
    )
    return {
        "figure": as_json(figure),
        "breaks": {name: curve.breaks_at for name, curve in by_name.items()},
        "order": [asdict(head) for head in pruned[0].order],
    }


def alignment(host: Host, scene: Scene) -> Payload:
    """An alignment for each layer and each kind of row, and which of them measures best."""
    run, accuracy = host.run(scene), host.alignment_accuracy(scene.model)
    usual = word_alignment(run)

    def described(layer: int, rows: Rows) -> Payload:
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


def hiding(host: Host, scene: Scene) -> Payload:
    """For a classifier: the attention that position 0 pays to each word, beside the effect of hiding it."""
    effects = hiding_effects(host.model(scene.model), scene.text, scene.intervention)
    run = host.run(scene)
    weights = with_mean(run, "encoder", run.attention["encoder"].weights)
    return {
        "label": effects.label,
        "words": axis(effects.words, "source"),
        "change": effects.change,
        "attention": pack_floats(merge(weights, pieces_of(run.source)[:1], effects.words)),
    }


HANDLERS: list[Handler] = [every_head, one_head, arithmetic, roles, pruning, alignment, hiding]
