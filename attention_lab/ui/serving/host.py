"""What one server keeps, and the queue in front of it."""

from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Future
from contextlib import nullcontext
from functools import cache, partial
from hashlib import blake2b
from typing import Any, cast, get_type_hints

from attention_lab.bounds import one_of
from attention_lab.experiments.readers import answer_positions
from attention_lab.lessons.reading import Lesson
from attention_lab.locales import language, say
from attention_lab.payloads.outcome import Outcome, outcome
from attention_lab.runners.answers import with_notice
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.layer_breaks import at_each_layer
from attention_lab.runners.own.runner import Runner
from attention_lab.runs.intervention import UNEDITED
from attention_lab.runs.run import Run
from attention_lab.ui.refusals import REFUSALS, Handled, refusal
from attention_lab.ui.scene import Request, Scene

from .access import Access, Login
from .cache import SharedCache, bytes_of
from .kept_runs import KeptRuns
from .lanes import OFF_DEVICE, UNSHARED, delay_for, lane_for, lanes_for
from .memory import is_out_of_memory, memory_guard
from .models import OfferedModels
from .pictures import Pictures
from .room import Room
from .scheduler import NewsListener, Scheduler

Handler = Callable[["Host", Any], Mapping[str, Any]]
"""Takes the Host and a Request, whose class is read from the annotation of its parameter after the Host.

A handler may be stopped between two layers and started again, so it changes nothing, unless its lane is in UNSHARED.
To stream, it calls `tell_progress` or `tell_part` from scheduler.py as it goes, and returns the whole reply as usual.
"""

TOY_BYTES, TOY_RUNS = 600e6, 12
ANSWER_BYTES, LARGEST_ANSWER, MOST_ANSWERS = 40e6, 2e6, 1000


class Host:
    def __init__(
        self,
        models: Mapping[str, BaseRunner] | OfferedModels,
        workers: int = 2,
        access: Access | None = None,
        lessons: Mapping[str, Lesson] | None = None,
        room: Room | None = None,
    ) -> None:
        self.models = models if isinstance(models, OfferedModels) else OfferedModels(models)
        self.access = access or Access()
        self.login = Login(self.access)
        self.lessons = lessons or {}
        self.room = room or Room()
        self.join_address: str | None = None
        """The tunnel's address, or this machine's on the local network, once the server listens."""
        self.pictures = Pictures()
        self.runs = KeptRuns(self.models, self.pictures)
        self.toys = SharedCache(TOY_BYTES, TOY_RUNS)
        self._answers = SharedCache(ANSWER_BYTES, MOST_ANSWERS)
        """Small results of long work. They are apart from the runs, so that a class's typing cannot push them out."""
        self.scheduler = Scheduler(lanes_for(workers, side_by_side=isinstance(self.models.turn, nullcontext)))

    def model(self, id: str) -> BaseRunner:
        return self.models.model(id)

    def textbook_model(self, id: str) -> Runner:
        """Return that model if it is the Transformer of `model/`, for the views that show its inside."""
        return cast(Runner, self.model(one_of("model", id, self.models.textbook_ids)))

    def run(self, scene: Scene, details: bool = False, pad_to: int | None = None) -> Run:
        return self.runs.of(scene, details, pad_to)

    def outcome(self, scene: Scene, run: Run) -> Outcome:
        """Return the Run's answer. One that follows a given target is shown beside the model's own."""
        if not (run.steps and run.task and "target" in run.task.keywords):
            return outcome(with_notice(run, "still_counts", self._answers_from_hidden(scene, run)))
        return outcome(run, self.run(scene.but(target=None, intervention=UNEDITED)))

    def _answers_from_hidden(self, scene: Scene, run: Run) -> bool:
        """Whether the answer is read from a hidden token's own vector, which hiding it from attention leaves."""
        model, task, hidden = self.model(scene.model), run.task, run.intervention.hidden
        if not (hidden and task and "cross" not in task.axes and model.answers.rows(task)):
            return False
        read = self.runs.derived(scene.but(intervention=UNEDITED), "read_from", lambda: answer_positions(model, task))
        typed = [key.position for key in hidden if key.stack == task.stack and key.position < len(task.source)]
        return any(position in read for position in typed)

    def measured(self, experiment: Callable[[BaseRunner], Any], id: str) -> Any:
        """Return `experiment(model)`, which is worked out only once for each version of the model's weights."""
        model = self.model(id)
        return self._answers.get((experiment, id, model.version), lambda: experiment(model))

    def answer(self, handler: Handler, asked: object, visitor: Hashable = None) -> Handled:
        return self.submit(handler, asked, visitor).result()

    def submit(
        self, handler: Handler, asked: object, visitor: Hashable = None, listener: NewsListener | None = None
    ) -> "Future[Handled]":
        """Return a ticket at once. Cancel it when its client has left. Several may get the very same Handled."""
        try:
            request, model = request_class(handler).model_validate(asked), None
            if (id := getattr(request, "model", None)) is not None:
                self.models.presets.choose(visitor, id)
                model = self.model(id)
            heavy = model is not None and not model.can.light
            key: Hashable = None if request.lane in UNSHARED else (handler, language(), _digest(request))
            work = partial(self._work, handler, request, model, heavy)
            if request.lane == "long" and model:
                # The version of a model that may be in training takes a while to work out, and this thread cannot wait.
                if not model.shared and (answer := self._answers.find((key, model.version))):
                    return settled(answer)
                work = partial(self._keeping, key, model, work)
            return self.scheduler.submit(lane_for(request, heavy), work, key, listener, delay_for(request))
        except REFUSALS as error:
            return settled(refusal(error))

    def _work(self, handler: Handler, request: Request, model: BaseRunner | None, heavy: bool) -> Handled:
        try:
            turn = nullcontext() if request.lane in OFF_DEVICE else self.models.turn
            with turn, at_each_layer(memory_guard()) if heavy else nullcontext():
                live: Handled = {}
                if model and model.shared and request.lane not in OFF_DEVICE:
                    live["weights"] = vars(request).get("model", ""), str(model.version)
                return {**live, "data": handler(self, request)}
        except Exception as error:
            if is_out_of_memory(error):
                self.runs.cache.clear()
                return {"error": say("error.out_of_memory"), "again": True}
            if isinstance(error, REFUSALS):
                return refusal(error)
            raise

    def _keeping(self, key: Hashable, model: BaseRunner, work: Callable[[], Handled]) -> Handled:
        """Do long work unless its answer is kept, and keep that if it is small."""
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


@cache
def request_class(handler: Handler) -> type[Request]:
    return cast(type[Request], [hint for name, hint in get_type_hints(handler).items() if name != "return"][-1])
