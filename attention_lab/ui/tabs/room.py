"""A class's votes and the host's lead. Every page of a class asks again and again, so nothing here touches a model."""

import json
from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from attention_lab.exports.spreadsheet import to_csv, to_xlsx
from attention_lab.lessons.reading import StoredStep
from attention_lab.locales import language, say
from attention_lab.model import InputError
from attention_lab.payloads.packing import encoded
from attention_lab.ui.scene import Index, Name, QuickRequest
from attention_lab.ui.serving.host import Host
from attention_lab.ui.serving.room import StepKey

from .links import LessonPlace, LinkState, read_state
from .saving import Exported

MOST_VIEW_CHARACTERS = 100_000
COLUMNS = ("lesson", "step", "question", "student", "choice", "answer", "right")


class Vote(LessonPlace):
    choice: Index


class RoomRequest(QuickRequest):
    voter: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
    key: Name = ""
    tab: Name = ""
    """Made up by each of the host's browser tabs."""
    place: LessonPlace | None = None
    votes: list[Vote] = Field(default=[], max_length=100)
    """The votes that the server has not yet confirmed to this page."""
    left: Name = ""
    """The lead's `call` or `step`, if this student has stopped following until the next."""
    seen: Name = ""
    """The version of the host's view that the page has."""


class HostRequest(QuickRequest):
    key: Name


class Order(HostRequest):
    """The host's changes to the room. A field that is left out changes nothing."""

    tab: Name = ""
    leading: bool | None = None
    view: dict[str, Any] | None = None
    reveal: LessonPlace | None = None
    conceal: LessonPlace | None = None
    new_class: bool = False


class AnswersRequest(HostRequest):
    format: Literal["csv", "xlsx"] = "csv"


class Tally(TypedDict):
    voted: int
    counts: list[int] | None
    """None until the host reveals them, for the host too."""
    mine: int | None
    full: bool
    """Whether this student cannot vote, because too many others have."""


class Led(TypedDict):
    call: str
    step: str
    in_lesson: bool
    version: str
    yours: bool
    """Whether the tab that asks is the one that leads."""
    view: LinkState | None
    """The host's view. Only a follower who lacks this version gets it."""


class Attendance(TypedDict):
    here: int
    following: int
    has_votes: bool


class RoomNews(TypedDict):
    hosted: bool
    attendance: Attendance | None
    """Only the host gets this."""
    tally: Tally | None
    lead: Led | None


class Done(TypedDict):
    done: bool


def _step(host: Host, place: LessonPlace) -> StoredStep | None:
    """Return that step, or None if the server has no such step, as after a restart with other lessons."""
    steps = host.lessons[place.id].steps if place.id in host.lessons else []
    return steps[place.step] if place.step < len(steps) else None


def _key(place: LessonPlace) -> StepKey:
    return place.id, place.step


def _tally(host: Host, request: RoomRequest) -> Tally | None:
    if not request.place or not (step := _step(host, request.place)):
        return None
    voted, counts = host.room.tally(_key(request.place))
    return {
        "voted": voted,
        "counts": None if counts is None else [counts[choice] for choice in range(len(step.choices))],
        "mine": host.room.vote_of(request.voter, _key(request.place)),
        "full": not host.room.may_vote(request.voter),
    }


def room(host: Host, request: RoomRequest) -> RoomNews:
    """Note that this page is here, take its votes unless it is the host's, and return the state of the room."""
    is_host, attendance = host.access.is_host(request.key), None
    if is_host:
        host.room.hear_host(request.tab)
    lead = host.room.lead
    follows = lead is not None and not is_host and request.left not in (lead.call, lead.step)
    if is_host:
        here, following = host.room.attendance()
        attendance = Attendance(here=here, following=following, has_votes=host.room.has_votes)
    else:
        host.room.hear(request.voter, follows)
        for vote in request.votes:
            if (step := _step(host, vote)) and vote.choice < len(step.choices):
                host.room.vote(request.voter, _key(vote), vote.choice)
    news: RoomNews = {
        "hosted": host.room.hosted,
        "attendance": attendance,
        "tally": _tally(host, request),
        "lead": None,
    }
    if lead:
        news["lead"] = {
            "call": lead.call,
            "step": lead.step,
            "in_lesson": bool(lead.view and lead.view.get("lesson")),
            "version": lead.version,
            "yours": is_host and lead.tab == request.tab,
            "view": lead.view if follows and request.seen != lead.version else None,
        }
    return news


def _checked(view: dict[str, Any]) -> LinkState:
    """Check the view as a link would be. A whole class fetches it, so its limit is lower."""
    if len(json.dumps(view)) > MOST_VIEW_CHARACTERS:
        raise InputError(say("room.too_large"))
    return read_state(view)


def lead_room(host: Host, order: Order) -> Done:
    host.access.require_host(order.key)
    view = order.view and _checked(order.view)
    host.room.hear_host(order.tab)
    if order.leading is not None:
        host.room.set_leading(order.tab, order.leading)
    if view:
        host.room.show(order.tab, view)
    for place, shown in ((order.reveal, True), (order.conceal, False)):
        if place and _step(host, place):
            host.room.reveal(_key(place), shown)
    if order.new_class:
        host.room.new_class()
    return {"done": True}


def room_answers(host: Host, request: AnswersRequest) -> Exported:
    """Return a file with a row for each vote, in the host's language. Steps and choices count from 1."""
    host.access.require_host(request.key)
    order = {id: number for number, id in enumerate(host.lessons)}
    votes = sorted(host.room.votes(), key=lambda vote: order.get(vote[0], len(order)))
    rows = [COLUMNS, *(_vote_row(host, *vote) for vote in votes)]
    return {"content": encoded(to_csv(rows) if request.format == "csv" else to_xlsx({"votes": rows}))}


def _vote_row(host: Host, id: str, index: int, student: int, choice: int) -> tuple[object, ...]:
    """Return the COLUMNS of one vote. One on a step that is no longer offered has its numbers and no words."""
    if not (step := _step(host, LessonPlace(id=id, step=index))):
        return id, index + 1, "", student, choice + 1, "", None
    words = host.lessons[id].words(language()).steps[index]
    answer = words.choices[choice] if choice < len(words.choices) else ""
    return id, index + 1, words.predict, student, choice + 1, answer, int(choice == step.answer)
