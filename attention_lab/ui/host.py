"""The models on offer, and the queue in front of them."""

import inspect
import threading
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from pydantic import ValidationError

from attention_lab.experiments.aligning import alignment_accuracy
from attention_lab.experiments.roles import head_roles
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.run import Run
from attention_lab.runners.runner import Runner

from .scene import Scene

Payload = dict[str, Any]
Handler = Callable[["Host", Any], Payload]
"""Takes the Host and a Request, whose class is read from the annotation of its second parameter."""

QUEUE_LENGTH = 36
"""Below Gradio's 40 threads, so that there is always one left to say "busy"."""


class Host:
    def __init__(self, models: Mapping[str, Runner], workers: int = 2) -> None:
        self.models = models
        self._places = threading.BoundedSemaphore(QUEUE_LENGTH)
        self._workers = threading.BoundedSemaphore(workers)
        self.roles = cache(lambda name: head_roles(self.model(name)))
        self.alignment_accuracy = cache(lambda name: alignment_accuracy(self.model(name)))

    def model(self, name: str) -> Runner:
        """Visitors name a model by its id, never by a path."""
        if name not in self.models:
            raise InputError(say("error.choice", name="model", value=repr(name), choices=", ".join(self.models)))
        return self.models[name]

    def run(self, scene: Scene, details: bool = False, pad_to: int = 0) -> Run:
        model = self.model(scene.model)
        return model.run(scene.text, scene.intervention, target=scene.target, details=details, pad_to=pad_to)

    def answer(self, handler: Handler, asked: object) -> Payload:
        """{"data": ...}, or {"error": a message for the visitor}."""
        if not self._places.acquire(blocking=False):
            return {"error": say("error.busy")}
        try:
            _, parameter = inspect.signature(handler).parameters.values()
            request = parameter.annotation.model_validate(asked)
            with self._workers:
                return {"data": handler(self, request)}
        except ValidationError as invalid:
            return {"error": _explain(invalid)}
        except InputError as error:
            return {"error": str(error)}
        finally:
            self._places.release()


def _explain(invalid: ValidationError) -> str:
    first = invalid.errors(include_input=False)[0]
    if first["type"] == "value_error":
        return str(first["ctx"]["error"])
    if not first["loc"]:
        return say("error.request")
    return f"{'.'.join(map(str, first['loc']))}: {first['msg']}."
