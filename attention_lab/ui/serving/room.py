"""What a class shares: who is here, what they predicted, and the view that the host shows them.

A student is a random token that their browser made up. All but who is here is written to the database at once.
"""

import json
import secrets
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

from cachetools import TTLCache

from attention_lab.payloads.packing import Payload

from .room_file import connect

MOST_STUDENTS = 1000
"""Each has at most one vote on each step of the lessons, so this bounds the room's size."""
STUDENT_SECONDS = 30
HOST_SECONDS = 150
"""How long each counts as present. A browser lets a page that is out of sight speak only once a minute."""

StepKey = tuple[str, int]
"""A lesson's id, and a step of it."""


@dataclass(frozen=True)
class Lead:
    """The host's browser tab that the class follows, and what it shows."""

    tab: str
    call: str
    """New each time that the host starts to lead, which calls back those who had left."""
    step: str = ""
    """New each time that the host goes to another lesson step, which calls back those who had only strayed."""
    version: str = ""
    view: Payload | None = None


class Room:
    def __init__(self, database: sqlite3.Connection | None = None, clock: Callable[[], float] = time.monotonic) -> None:
        self._database, self._clock, self._lock = database or connect(), clock, threading.RLock()
        self._here = TTLCache[str, bool](MOST_STUDENTS, STUDENT_SECONDS, clock)
        """For each student who has been heard lately, whether they follow."""
        self._host_heard = self._leader_heard = -float("inf")
        [(self.secret, lead)] = self._read("SELECT secret, lead FROM room")
        self._lead = Lead(**json.loads(lead)) if lead else None

    def _read(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(query, values).fetchall()

    def _write(self, *statements: tuple[Any, ...]) -> None:
        """Commit all the statements, or none. Each is its SQL and then its values."""
        with self._lock, self._database:
            for query, *values in statements:
                self._database.execute(query, values)

    def hear(self, student: str, following: bool) -> None:
        with self._lock:
            self._here[student] = following

    def hear_host(self, tab: str) -> None:
        with self._lock:
            self._host_heard = self._clock()
            if self._lead and self._lead.tab == tab:
                self._leader_heard = self._host_heard

    @property
    def hosted(self) -> bool:
        return self._clock() - self._host_heard < HOST_SECONDS

    def attendance(self) -> tuple[int, int]:
        """Return how many students are here, and how many of those follow."""
        with self._lock:
            follows = [each for each in map(self._here.get, self._here) if each is not None]
        return len(follows), sum(follows)

    def may_vote(self, student: str) -> bool:
        """Whether that student has voted before, or there is room for one more."""
        query = "SELECT EXISTS (SELECT 1 FROM students WHERE token = ?) OR (SELECT COUNT(*) FROM students) < ?"
        return bool(self._read(query, student, MOST_STUDENTS)[0][0])

    def vote(self, student: str, place: StepKey, choice: int) -> None:
        """Record a vote, unless the student has voted on that step or its votes are on show."""
        adding = "INSERT OR IGNORE INTO votes SELECT ?, ?, number, ? FROM students WHERE token = ?"
        with self._lock:
            if self.may_vote(student) and not self._is_revealed(place):
                self._write(
                    ("INSERT OR IGNORE INTO students (token) VALUES (?)", student), (adding, *place, choice, student)
                )

    def vote_of(self, student: str, place: StepKey) -> int | None:
        query = "SELECT choice FROM votes JOIN students ON student = number WHERE token = ? AND lesson = ? AND step = ?"
        return next((choice for (choice,) in self._read(query, student, *place)), None)

    def votes(self) -> list[tuple[str, int, int, int]]:
        """Return each vote's lesson, step, student and choice. Students count from 1, in the order of first votes."""
        return self._read("SELECT lesson, step, student, choice FROM votes ORDER BY lesson, step, student")

    def tally(self, place: StepKey) -> tuple[int, Counter[int] | None]:
        """Return how many have voted and, once that is revealed, how many for each choice."""
        query = "SELECT choice, COUNT(*) FROM votes WHERE lesson = ? AND step = ? GROUP BY choice"
        counts = Counter(dict(self._read(query, *place)))
        return counts.total(), counts if self._is_revealed(place) else None

    def _is_revealed(self, place: StepKey) -> bool:
        return bool(self._read("SELECT 1 FROM revealed WHERE lesson = ? AND step = ?", *place))

    def reveal(self, place: StepKey, shown: bool) -> None:
        closing = "INSERT OR IGNORE INTO revealed VALUES (?, ?)"
        self._write((closing if shown else "DELETE FROM revealed WHERE lesson = ? AND step = ?", *place))

    @property
    def has_votes(self) -> bool:
        return bool(self._read("SELECT 1 FROM votes LIMIT 1"))

    def new_class(self) -> None:
        """Delete every vote and voter. The host stays the host."""
        self._write(("DELETE FROM votes",), ("DELETE FROM students",), ("DELETE FROM revealed",))

    @property
    def lead(self) -> Lead | None:
        """The lead, or None if nobody leads or the leading tab has been closed."""
        return self._lead if self._clock() - self._leader_heard < HOST_SECONDS else None

    def set_leading(self, tab: str, leading: bool) -> None:
        with self._lock:
            if not leading:
                self._store(None)
            elif not self._lead or self._lead.tab != tab:
                self._store(Lead(tab, call=secrets.token_hex(4), step=secrets.token_hex(4)))
            self.hear_host(tab)

    def show(self, tab: str, view: Payload) -> None:
        """Show the class this view if `tab` is the one that leads. So the host can look ahead in another tab."""
        with self._lock:
            if (lead := self._lead) and lead.tab == tab and lead.view != view:
                moved = (lead.view or {}).get("lesson") != view.get("lesson") and view.get("lesson")
                version = secrets.token_hex(4)
                self._store(replace(lead, step=version if moved else lead.step, version=version, view=view))

    def _store(self, lead: Lead | None) -> None:
        self._write(("UPDATE room SET lead = ?", lead and json.dumps(asdict(lead))))
        self._lead = lead
