"""Scenes become Runs. The latest are kept, so that an edit or another view of the same input costs little."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import call
from typing import Any, TypeVar

import psutil

from attention_lab.locales import language
from attention_lab.model import InputError
from attention_lab.payloads.view import View
from attention_lab.progress import Progress
from attention_lab.runners.base import BaseRunner
from attention_lab.runs.intervention import UNEDITED
from attention_lab.runs.run import Run
from attention_lab.runs.sentence import Sentence
from attention_lab.ui.scene import Scene

from .cache import SharedCache
from .models import OfferedModels
from .pictures import Pictures

MOST_BYTES, MOST_RUNS = min(2e9, psutil.virtual_memory().total / 4), 400
STOP_SECONDS = 3
"""How long `stop` waits for the next token."""

Value = TypeVar("Value")
Inputs = tuple[BaseRunner, Any, dict[str, Any]]
"""A model, and the first argument and the keywords of its `run`."""


class _Stopped(Exception):
    """The reply was cut short, so it is not the one that was asked for."""


class KeptRuns:
    def __init__(self, models: OfferedModels, pictures: Pictures) -> None:
        self._models, self._pictures = models, pictures
        self.cache = SharedCache(MOST_BYTES, MOST_RUNS)
        self._stops: dict[Hashable, Future[int]] = {}

    def inputs(self, scene: Scene) -> Inputs:
        model = self._models.model(scene.model)
        given: dict[str, Any] = {"target": self._new_answer(model, scene) or scene.target, "pair": scene.pair}
        given |= {name: value for name, value in scene.writing if name in model.can.accepts}
        if "captions" in model.can.accepts:
            given["captions"] = tuple(caption for caption in scene.text.split(";") if caption.strip())
        if model.can.reads == "picture":
            return model, self._pictures.named(scene.picture), given
        return model, scene.chat.messages(scene.text) if scene.chat else scene.text, given

    def of(
        self,
        scene: Scene,
        details: bool = False,
        pad_to: int | None = None,
        along_new: bool = False,
        make: Callable[[Callable[..., Run]], Run] = call,
    ) -> Run:
        """Return the Scene's Run. With `along_new`, its maps follow the answer that the edited model writes.

        If that Run is not kept, `make` is given the function that works it out.
        """
        model, first, given = self.inputs(scene)
        key, edits = self._key(scene, details, pad_to), scene.intervention
        run = partial(model.run, first, details=details, pad_to=pad_to, **given)
        if not edits:
            return self.cache.get(key, partial(make, run))
        # Two Runs of a very long text may not both fit, and each click would then read it twice.
        if along_new and (edited := self.cache.find((key, edits, along_new))):
            return replace(edited, before=self.cache.find(key))
        edit = partial(model.edit, before := self.cache.get(key, run), edits, along_new=along_new)
        # Kept apart, so that `before` is counted once, and is freed when its own turn comes.
        edited = self.cache.get((key, edits, along_new), lambda: replace(make(edit), before=None))
        return replace(edited, before=before)

    def streamed(self, scene: Scene, progress: Progress, stream: Callable[[str], object] | None) -> Run:
        """Return `of(scene, along_new=True)`, and tell how far the text is read and the reply as it grows."""
        key = self._key(scene), scene.intervention

        def watched(write: Callable[..., Run]) -> Run:
            stop = None

            def ends_here(reply: str) -> bool:
                nonlocal stop
                assert stream
                stream(reply)
                return (stop := self._stops.pop(key, None)) is not None

            run = write(progress=progress, stream=stream and ends_here)
            if stop:
                stop.set_result(self._keep_stopped(scene, run))
                raise _Stopped
            return run

        # Others may be waiting for the very reply that one visitor has stopped.
        while True:
            with suppress(_Stopped):
                return self.of(scene, along_new=True, make=watched)

    def stop(self, scene: Scene) -> int | None:
        """End the reply that is being streamed, and return its number of tokens. None if none is being written."""
        stop = self._stops.setdefault(key := (self._key(scene), scene.intervention), Future())
        try:
            return stop.result(STOP_SECONDS)
        except TimeoutError:
            return None
        finally:
            self._stops.pop(key, None)

    def derived(self, scene: Scene, name: Hashable, make: Callable[[], Value]) -> Value:
        """Return something that is worked out from the Scene's Run, and keep it under `name`."""
        return self.cache.get((self._key(scene), scene.intervention, "derived", name), make)

    def _new_answer(self, model: BaseRunner, scene: Scene) -> Sentence | None:
        """Return what the edited model writes, if the view asks to follow that and it differs from the old answer.

        Edits that fit only the old answer keep the maps on it: a head's stand-in, or a row that the new one lacks.
        """
        edits, wanted = scene.intervention, scene.view.new_answer and scene.target is None
        if not (wanted and edits and "target" in model.can.accepts) or edits.replaces_heads:
            return None
        old, new = self.of(scene.but(intervention=UNEDITED)), self.of(scene.but(view=View()), along_new=True)
        if not (new.task and new.steps) or new.output == old.output:
            return None
        try:
            model.check(new.task, edits)
        except InputError:
            return None
        return new.target

    def _key(self, scene: Scene, details: bool = False, pad_to: int | None = None) -> Hashable:
        model, _, given = self.inputs(scene)
        texts = scene.text, scene.chat, scene.picture
        return scene.model, model.version, *texts, *given.items(), pad_to, details, language()

    def _keep_stopped(self, scene: Scene, run: Run) -> int:
        """Keep the Run for the Scene that asks for only so many tokens, so that the text is not read again."""
        assert run.task and run.task.prompt and run.task.answer
        count = len(run.task.answer)
        if not scene.intervention:
            shorter = scene.but(writing=scene.writing.model_copy(update={"new_tokens": count}))
            prompt, keywords = replace(run.task.prompt, count=count), {**run.task.keywords, "new_tokens": count}
            self.cache.keep(self._key(shorter), replace(run, task=replace(run.task, prompt=prompt, keywords=keywords)))
        return count
