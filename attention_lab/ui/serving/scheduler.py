"""The server's queue. Work is done once for all who want it, short before long, and not at all if they have left.

How long a request takes is found by running it. Work that outlasts its lane moves to a slower one between two layers.
If that has no worker free, the work is dropped and waits there to start again, holding no memory and no lock.
"""

import math
import threading
import time
from bisect import insort
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import Context, ContextVar, copy_context
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from attention_lab.locales import say
from attention_lab.runners.layer_breaks import at_each_layer
from attention_lab.ui.refusals import Unavailable

PATIENCE, LONGEST_PAUSE = 3.0, 0.5
"""Patient work pauses for at most this many times the CPU time that it has just had, and this many seconds.

So it always gets on, and lets go of any lock that the urgent work is waiting for.
"""
WATCHED_CROWDING = 4
"""Work whose reply is already being read moves on without starting again, up to this many for each worker."""

NewsListener = Callable[[dict[str, Any]], object]


@dataclass(frozen=True)
class Lane:
    workers: int
    places: int
    """How many different pieces of work may be waiting or under way. Equal requests share one place."""
    seconds: float = math.inf
    """Work that has been under way for longer keeps nobody in this lane waiting, even if it is stuck."""
    then: str | None = None
    """The lane that work moves to when it has had that many seconds of CPU."""
    urgent: bool = False
    patient: bool = False
    """Its work pauses while another lane, an urgent one, has a queue."""


class _Interrupted(BaseException):
    """Not an Exception, which the code around a user's model would report as that model's fault."""


@dataclass(eq=False)
class _Job:
    work: Callable[[], Any]
    key: Hashable
    lane: str
    due: float
    """Waiting work starts in this order."""
    context: Context = field(default_factory=copy_context)
    tickets: dict["Future[Any]", NewsListener | None] = field(default_factory=dict)
    since: float | None = None
    """When it got a worker in its lane. None while it waits."""
    watched: bool = False


_current: ContextVar[_Job | None] = ContextVar("job", default=None)


def tell_progress(done: int, total: int) -> None:
    """Tell those who wait for the handler that calls this how far it has come."""
    _tell({"progress": {"done": done, "total": total}})


def tell_part(part: Mapping[str, Any]) -> None:
    """Send them the reply as it stands. Each part replaces the one before, and a slow reader misses some."""
    _tell({"part": part})


def _tell(news: dict[str, Any]) -> None:
    if job := _current.get():
        if not job.tickets:
            raise _Interrupted
        for listener in filter(None, list(job.tickets.values())):
            job.watched |= "part" in news
            listener(news)


class Scheduler:
    def __init__(self, lanes: Mapping[str, Lane]) -> None:
        self._lanes, self._changed = lanes, threading.Condition()
        self._jobs: list[_Job] = []
        """All jobs that are waiting or under way, the earliest due first."""
        self._threads = ThreadPoolExecutor(sum(lane.places for lane in lanes.values()), "work")
        self._alarm: threading.Timer | None = None
        self._closed = False

    def submit(
        self,
        lane: str,
        work: Callable[[], Any],
        key: Hashable = None,
        listener: NewsListener | None = None,
        delay: float = 0,
    ) -> "Future[Any]":
        """Return a ticket at once, which its holder cancels to leave. Work with the same `key` is shared.

        `listener` gets what the work tells on its way, in the work's thread. Work that comes within `delay` seconds
        may go first. A lane with no place left refuses.
        """
        ticket = Future[Any]()
        with self._changed:
            if self._closed:
                ticket.cancel()
                return ticket
            job = next((each for each in self._jobs if each.tickets and key is not None and each.key == key), None)
            if not job:
                if sum(each.lane == lane for each in self._jobs) >= self._lanes[lane].places:
                    raise Unavailable(say("error.busy"))
                insort(self._jobs, job := _Job(work, key, lane, time.monotonic() + delay), key=attrgetter("due"))
            job.tickets[ticket] = listener
            self._start_waiting()
        ticket.add_done_callback(lambda ticket: self._leave(job, ticket))
        return ticket

    def close(self) -> None:
        """Drop all work. What is under way ends at its next layer."""
        with self._changed:
            self._closed = True
            for ticket in [ticket for job in self._jobs for ticket in job.tickets]:
                ticket.cancel()
            self._threads.shutdown(wait=False)

    def _leave(self, job: _Job, ticket: "Future[Any]") -> None:
        with self._changed:
            del job.tickets[ticket]
            if not job.tickets and job.since is None:
                self._jobs.remove(job)
            self._changed.notify_all()

    def _busy(self) -> Counter[str]:
        """Count the workers that are taken in each lane."""
        now = time.monotonic()
        started = ((job.lane, now - job.since) for job in self._jobs if job.since is not None)
        return Counter(lane for lane, seconds in started if seconds < self._lanes[lane].seconds)

    def _start_waiting(self) -> None:
        busy = self._busy()
        for job in self._jobs:
            if job.since is None and busy[job.lane] < self._lanes[job.lane].workers:
                job.since = time.monotonic()
                busy[job.lane] += 1
                self._threads.submit(self._run, job)
        if not self._alarm and any(job.since is None for job in self._jobs):
            self._alarm = threading.Timer(0.1, self._look_again)
            self._alarm.daemon = True
            self._alarm.start()
        self._changed.notify_all()

    def _look_again(self) -> None:
        """Start waiting work on a timer, because no event tells when stuck work has outlasted its lane."""
        with self._changed:
            self._alarm = None
            self._start_waiting()

    def _run(self, job: _Job) -> None:
        result, error = None, None
        try:
            result = job.context.run(self._do, job)
        except BaseException as raised:
            error = raised
        with self._changed:
            if isinstance(error, _Interrupted) and job.tickets:
                job.since, tickets = None, []
            else:
                self._jobs.remove(job)
                tickets = [each for each in job.tickets if each.set_running_or_notify_cancel()]
            self._start_waiting()
        for ticket in tickets:
            ticket.set_exception(error) if error else ticket.set_result(result)
        # The traceback holds this frame, and with it the work's tensors would wait for the collector.
        del error

    def _do(self, job: _Job) -> Any:
        began = resumed = time.thread_time()

        def between_layers() -> None:
            nonlocal resumed
            lane, now = self._lanes[job.lane], time.thread_time()
            if not job.tickets:
                raise _Interrupted
            if lane.then and now - began > lane.seconds:
                self._move(job, lane.then)
            if lane.patient:
                with self._changed:
                    pause = min(PATIENCE * (now - resumed), LONGEST_PAUSE)
                    self._changed.wait_for(lambda: not (job.tickets and self._has_urgent_queue(job.lane)), pause)
                resumed = now

        _current.set(job)
        lane = self._lanes[job.lane]
        with at_each_layer(between_layers) if lane.then or lane.urgent or lane.patient else nullcontext():
            return job.work()

    def _move(self, job: _Job, lane: str) -> None:
        with self._changed:
            free = self._busy()[lane] < self._lanes[lane].workers * (WATCHED_CROWDING if job.watched else 1)
            # Work that must start again takes no worker while it unwinds.
            job.lane, job.since = lane, time.monotonic() if free else -math.inf
            self._start_waiting()
        if not free:
            raise _Interrupted

    def _has_urgent_queue(self, own_lane: str) -> bool:
        return any(job.since is None and job.lane != own_lane and self._lanes[job.lane].urgent for job in self._jobs)
