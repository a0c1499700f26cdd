"""The order of work, fixed by events. A timeout here only keeps a failing test from hanging."""

import time
from threading import Event

import pytest

from attention_lab.locales import language, speaking
from attention_lab.runners.layer_breaks import layer_reached
from attention_lab.ui.refusals import Unavailable
from attention_lab.ui.serving import scheduler as scheduling
from attention_lab.ui.serving.scheduler import Lane, Scheduler, tell_part

LONG = 60


class Held:
    """Work of two layers, which waits between them until it is let go."""

    def __init__(self):
        self.started, self.go, self.ended, self.layers = Event(), Event(), Event(), 0

    def __call__(self):
        try:
            self.layers += 1
            self.started.set()
            assert self.go.wait(LONG)
            layer_reached()
            self.layers += 1
            return self
        finally:
            self.ended.set()


@pytest.fixture
def scheduler():
    return Scheduler({"short": Lane(1, 3, urgent=True), "long": Lane(1, 3, patient=True), "plain": Lane(1, 3)})


@pytest.fixture
def hold(scheduler):
    every = []

    def hold(lane, key=None):
        every.append(work := Held())
        ticket = scheduler.submit(lane, work, key)
        assert work.started.wait(LONG)
        return work, ticket

    yield hold
    for work in every:
        work.go.set()


def test_the_same_work_is_done_once_whether_it_waits_or_is_under_way_and_takes_one_place(scheduler, hold):
    (first, ticket), done = hold("long", "a"), []
    sharing = [scheduler.submit("long", lambda: done.append("a"), "a") for _ in range(30)]
    waiting = [scheduler.submit("long", lambda: done.append("b") or "B", "b") for _ in range(30)]
    first.go.set()
    assert [each.result(LONG) for each in (ticket, *sharing, *waiting)] == [first] * 31 + ["B"] * 30
    assert done == ["b"] and scheduler.submit("long", lambda: "anew", "a").result(LONG) == "anew"


def test_work_is_done_in_turn_and_only_if_somebody_still_waits_for_it(scheduler, hold):
    (first, _), done = hold("short"), []

    def ask(key):
        return scheduler.submit("short", lambda: done.append(key), key)

    left, shared, staying = ask("left"), ask("shared"), ask("shared")
    assert left.cancel() and shared.cancel()
    last = ask("last")
    first.go.set()
    last.result(LONG)
    assert staying.done() and done == ["shared", "last"]


@pytest.mark.parametrize(
    ("lane", "others", "layers"), [("long", 0, 1), ("long", 1, 2), ("short", 0, 1), ("short", 1, 2), ("plain", 0, 2)]
)
def test_a_model_stops_at_its_next_layer_when_the_last_who_wanted_it_has_left(scheduler, hold, lane, others, layers):
    work, ticket = hold(lane, "a")
    staying = [scheduler.submit(lane, work, "a") for _ in range(others)]
    assert ticket.cancel()
    work.go.set()
    assert work.ended.wait(LONG) and work.layers == layers
    assert all(each.result(LONG) is work for each in staying)


def test_whoever_asks_for_work_that_is_being_dropped_gets_it_done_anew(scheduler, hold):
    work, ticket = hold("long", "a")
    ticket.cancel()
    again = scheduler.submit("long", lambda: "anew", "a")
    work.go.set()
    assert again.result(LONG) == "anew" and work.layers == 1


def test_a_full_lane_refuses_only_its_own_and_a_place_comes_back_when_its_holder_leaves(scheduler, hold):
    hold("long")
    waiting = [scheduler.submit("long", dict) for _ in range(2)]
    with pytest.raises(Unavailable):
        scheduler.submit("long", dict)
    assert scheduler.submit("short", lambda: "passed").result(LONG) == "passed"
    waiting[0].cancel()
    assert not scheduler.submit("long", dict).done()


def test_long_work_pauses_while_short_work_has_a_queue(scheduler, hold, monkeypatch):
    monkeypatch.setattr(scheduling, "PATIENCE", 1e12)
    monkeypatch.setattr(scheduling, "LONGEST_PAUSE", LONG)
    (long, ticket), (short, _), paused = hold("long"), hold("short"), Event()
    scheduler.submit("short", dict)
    wait = scheduler._changed.wait
    monkeypatch.setattr(scheduler._changed, "wait", lambda seconds: paused.set() or wait(seconds))
    long.go.set()
    assert paused.wait(LONG) and long.layers == 1
    short.go.set()
    assert ticket.result(LONG).layers == 2


def test_long_work_gets_on_even_if_that_queue_never_moves(scheduler, hold):
    (long, ticket), _ = hold("long"), hold("short")
    stuck = scheduler.submit("short", dict)
    long.go.set()
    assert ticket.result(LONG).layers == 2 and not stuck.done()


def test_a_fault_reaches_all_who_shared_the_work_and_gives_back_its_place(scheduler, hold):
    first, _ = hold("short")
    tickets = [scheduler.submit("short", lambda: 1 / 0, "broken") for _ in range(2)]
    first.go.set()
    assert all(isinstance(each.exception(LONG), ZeroDivisionError) for each in tickets)
    for _ in range(4):
        assert isinstance(scheduler.submit("short", lambda: 1 / 0).exception(LONG), ZeroDivisionError)


def test_work_speaks_the_language_of_whoever_asked(scheduler):
    with speaking("uk"):
        assert scheduler.submit("long", language).result(LONG) == "uk"
    assert scheduler.submit("long", language).result(LONG) == "en"


@pytest.fixture
def hasty():
    """Work may have 10 ms of CPU in the short lane."""
    scheduler = Scheduler({"short": Lane(1, 9, seconds=0.01, then="long"), "long": Lane(1, 9, patient=True)})
    yield scheduler
    scheduler.close()


def spend(seconds):
    began = time.thread_time()
    while time.thread_time() - began < seconds:
        layer_reached()


def test_work_that_is_stuck_keeps_nobody_waiting(hasty):
    hasty.submit("short", stuck := Held())
    assert hasty.submit("short", lambda: "passed").result(LONG) == "passed" and not stuck.ended.is_set()
    stuck.go.set()


def test_work_that_turns_out_long_goes_on_if_it_can_and_else_waits_holding_nothing(hasty):
    starts, dropped = [], Event()

    def long():
        try:
            starts.append(None)
            spend(0.03)
            return len(starts)
        finally:
            dropped.set()

    assert hasty.submit("short", long).result(LONG) == 1
    dropped.clear()
    hasty.submit("long", earlier := Held())
    ticket = hasty.submit("short", long)
    assert dropped.wait(LONG) and hasty.submit("short", lambda: "passed").result(LONG) and not ticket.done()
    earlier.go.set()
    assert ticket.result(LONG) == 3


def test_a_reply_that_is_being_read_does_not_start_again(hasty):
    hasty.submit("long", earlier := Held())
    told = []
    ticket = hasty.submit("short", lambda: tell_part({"output": "a"}) or spend(0.03), listener=told.append)
    assert ticket.result(LONG) is None and told == [{"part": {"output": "a"}}]
    earlier.go.set()


def test_closing_ends_work_under_way_and_takes_no_more(hasty):
    ticket = hasty.submit("long", work := Held())
    assert work.started.wait(LONG)
    hasty.close()
    work.go.set()
    assert work.ended.wait(LONG) and work.layers == 1 and ticket.cancelled() and hasty.submit("long", dict).cancelled()
