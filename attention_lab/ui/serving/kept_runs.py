"""Scenes become Runs. The latest are kept, so that an edit or another view of the same input costs little."""

from dataclasses import replace
from typing import Any

import psutil

from attention_lab.locales import language
from attention_lab.runners.base import BaseRunner
from attention_lab.runs.run import Run
from attention_lab.ui.scene import Scene

from .cache import Cache
from .models import OfferedModels
from .pictures import Pictures

MOST_BYTES, MOST_RUNS = min(2e9, psutil.virtual_memory().total / 4), 400


class KeptRuns:
    def __init__(self, models: OfferedModels, pictures: Pictures) -> None:
        self._models, self._pictures, self.cache = models, pictures, Cache(MOST_BYTES, MOST_RUNS)

    def inputs(self, scene: Scene) -> tuple[BaseRunner, Any, dict[str, Any]]:
        """Return the model, and the first argument and keywords of its `run`."""
        model = self._models.model(scene.model)
        given: dict[str, Any] = {"target": scene.target, "pair": scene.pair}
        if model.can.answers == "continuation":
            given |= dict(scene.writing)
        if "captions" in model.can.accepts:
            given["captions"] = tuple(caption for caption in scene.text.split(";") if caption.strip())
        return (
            model,
            self._pictures.named(scene.picture) if model.can.reads == "picture" else scene.text,
            given,
        )

    def of(self, scene: Scene, details: bool = False, pad_to: int | None = None) -> Run:
        model, first, given = self.inputs(scene)
        key = scene.model, model.version, scene.text, scene.picture, *given.items(), pad_to, details, language()
        before = self.cache.get(key, lambda: model.run(first, details=details, pad_to=pad_to, **given))
        if not (edits := scene.intervention):
            return before
        # Kept apart, so that `before` is counted once, and is freed when its own turn comes.
        edited = self.cache.get((key, edits), lambda: replace(model.edit(before, edits), before=None))
        return replace(edited, before=before)
