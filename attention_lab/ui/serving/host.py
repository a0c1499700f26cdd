"""What one server keeps, and the queue in front of it."""

from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Future
from contextlib import nullcontext
from functools import cache, partial
from hashlib import blake2b
from pathlib import Path
from typing import Any, cast, get_type_hints

from pydantic import ValidationError
from typing_extensions import TypedDict

from attention_lab.bounds import one_of
from attention_lab.lessons.reading import Lesson
from attention_lab.locales import language, say
from attention_lab.model import InputError
from attention_lab.payloads.outcome import Outcome, outcome
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.layer_breaks import at_each_layer
from attention_lab.runners.own.runner import Runner
from attention_lab.runs.run import Run
from attention_lab.ui.refusals import explain
from attention_lab.ui.scene import Request, Scene

from .access import Access, Login
from .cache import SharedCache, bytes_of
from .kept_runs import KeptRuns
from .lanes import OFF_DEVICE, UNSHARED, delay_for, lanes_for
from .memory import is_out_of_memory, memory_guard
from .models import Loading, OfferedModels, Unavailable
from .pictures import Pictures
from .room import Room
from .scheduler import Full, NewsListener, Scheduler

Handler = Callable[["Host", Any], Mapping[str, Any]]
"""Takes the Host and a Request, whose class is read from the annotation of its parameter after the Host.

A handler may be stopped between two layers and started again, so it changes nothing, unless its lane is in UNSHARED.
To stream, it calls `tell_progress` or `tell_part` from scheduler.py as it goes, and returns the whole reply as usual.
"""

TOY_RUNS = 12
ANSWER_BYTES, LARGEST_ANSWER, MOST_ANSWERS = 40e6, 2e6, 1000


class Download(TypedDict):
    """How many bytes of a model have been downloaded."""

    model: str
    done: int
    total: int


class Handled(TypedDict, total=False):
    """One of these: the handler's reply, a model to wait for, or a message for the visitor."""

    data: object
    loading: Download
    error: str
    again: bool
    """With an error: the same request may succeed later."""


class Host:
    def __init__(
        self,
        models: Mapping[str, BaseRunner] | OfferedModels,
        workers: int = 2,
        access: Access | None = None,
        folders: Mapping[str, Path] | None = None,
        lessons: Mapping[str, Lesson] | None = None,
        room: Room | None = None,
    ) -> None:
        """`folders` has the folder of each model that has one, for its replay."""
        self.models = models if isinstance(models, OfferedModels) else OfferedModels(models)
        self.access, self.folders, self.lessons = access or Access(), folders or {}, lessons or {}
        self.login, self.room, self.pictures = Login(self.access), room or Room(), Pictures()
        self.join_address: str | None = None
        """The tunnel's address, or this machine's on the local network, once the server listens."""
        self.runs, self.toys = (
            KeptRuns(self.models, self.pictures),
            SharedCache(TOY_RUNS, TOY_RUNS, size_of=lambda _: 1),
        )
        self._answers = SharedCache(ANSWER_BYTES, MOST_ANSWERS)
        """Small results of long work. They are apart from the runs, so that one long text cannot push them out."""
        self.scheduler = Scheduler(lanes_for(workers, side_by_side=isinstance(self.models.turn, nullcontext)))

    def model(self, name: str) -> BaseRunner:
        return self.models.model(name)

    def textbook_model(self, name: str) -> Runner:
        """Return that model if it is the Transformer of `model/`, for the views that show its inside."""
        return cast(Runner, self.model(one_of("model", name, self.models.textbook_ids)))

    def run(self, scene: Scene, details: bool = False, pad_to: int | None = None) -> Run:
        return self.runs.of(scene, details, pad_to)

    def outcome(self, scene: Scene, run: Run) -> Outcome:
        if scene.target is None or not run.steps:
            return outcome(run)
        return outcome(run, self.run(Scene(model=scene.model, text=scene.text)))

    def measured(self, experiment: Callable[[BaseRunner], Any], name: str) -> Any:
        """Return `experiment(model)`, which is worked out only once for each version of the model's weights."""
        model = self.model(name)
        return self._answers.get((experiment, name, model.version), lambda: experiment(model))

    def answer(self, handler: Handler, asked: object, visitor: Hashable = None) -> Handled:
        return self.submit(handler, asked, visitor).result()

    def submit(
        self, handler: Handler, asked: object, visitor: Hashable = None, listener: NewsListener | None = None
    ) -> "Future[Handled]":
        """Return a ticket at once. Cancel it when its client has left. Several may get the very same Handled."""
        try:
            request = request_class(handler).model_validate(asked)
            name = getattr(request, "model", None)
            model = None if name is None else self.models.choose(visitor, name)
            heavy = model is not None and not model.can.light
            lane = "heavy" if heavy and request.lane == "models" else request.lane
            key: Hashable = None if lane in UNSHARED else (handler, language(), _digest(request))
            work = partial(self._work, handler, request, heavy)
            if lane == "long" and model:
                # The version of a model that may be in training takes a while to work out, and this thread cannot wait.
                if not model.shared and (answer := self._answers.find((key, model.version))):
                    return settled(answer)
                work = partial(self._keeping, key, model, work)
            return self.scheduler.submit(lane, work, key, listener, delay_for(request))
        except (Full, Loading, ValidationError, InputError) as error:
            return settled(_refusal(error))

    def _work(self, handler: Handler, request: Request, heavy: bool) -> Handled:
        try:
            turn = nullcontext() if request.lane in OFF_DEVICE else self.models.turn
            with turn, at_each_layer(memory_guard()) if heavy else nullcontext():
                return {"data": handler(self, request)}
        except Exception as error:
            if is_out_of_memory(error):
                self.runs.cache.clear()
                return {"error": say("error.out_of_memory"), "again": True}
            if isinstance(error, Loading | ValidationError | InputError):
                return _refusal(error)
            raise

    def _keeping(self, key: Hashable, model: BaseRunner, work: Callable[[], Handled]) -> Handled:
        with self.models.turn:
            key = key, model.version
        answer = self._answers.find(key) or work()
        return self._answers.keep(key, answer) if "data" in answer and bytes_of(answer) < LARGEST_ANSWER else answer


def settled(answer: Handled) -> "Future[Handled]":
    ticket = Future[Handled]()
    ticket.set_result(answer)
    return ticket


def _digest(request: Request) -> bytes:
    return blake2b(ascii(request.model_dump()).encode()).digest()


def _refusal(error: Exception) -> Handled:
    match error:
        case Loading():
            return {"loading": {"model": error.model, "done": error.done, "total": error.total}}
        case ValidationError():
            return {"error": explain(error)}
        case Full():
            return {"error": say("error.busy"), "again": True}
        case Unavailable():
            return {"error": str(error), "again": True}
    return {"error": str(error)}


@cache
def request_class(handler: Handler) -> type[Request]:
    return next(
        hint for hint in get_type_hints(handler).values() if isinstance(hint, type) and issubclass(hint, Request)
    )
