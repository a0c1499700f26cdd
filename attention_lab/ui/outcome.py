"""A Run's answer, beside the answer before its edits."""

from dataclasses import asdict

from attention_lab.analysis.change import marked_words, most_changed_head
from attention_lab.runners.run import Run

from .host import Host, Payload
from .scene import Scene


def outcome(host: Host, scene: Scene, run: Run) -> Payload:
    before = run.before or run
    # With a given target, `before.output` is that target, and the model's own answer takes another run.
    own = before if scene.target is None else host.model(scene.model).run(scene.text)
    answer = run if run.before else own
    old, new = marked_words(own.output, answer.output)
    later = most_changed_head(run)
    return {
        "edited": run.before is not None,
        "before": old,
        "after": new,
        "followed": run.target.text if run.target else None,
        "given": scene.target is not None,
        "labels": [
            {"label": label, "p": p, "before": before.probabilities[label]} for label, p in run.probabilities.items()
        ],
        "steps": [
            {"label": step.token, "p": step.probability, "before": was.probability, "candidates": step.candidates}
            for step, was in zip(run.steps, before.steps, strict=True)
        ],
        "tokens": {"source": run.source.labels, "target": run.target.labels if run.target else []},
        "notices": {**answer.notices, **run.notices},
        "later": later and {**asdict(later[0]), "moved": later[1]},
    }
