"""The Lessons tab."""

import base64
import re
from typing import Annotated, ClassVar, cast

from pydantic import Field
from typing_extensions import TypedDict

from attention_lab.lessons.reading import Lesson, LessonSummary, lesson_in
from attention_lab.locales import language, say
from attention_lab.model import InputError
from attention_lab.ui.scene import FileRequest, Name, QuickRequest
from attention_lab.ui.serving.host import Host

from .links import MOST_BYTES, LinkState, check_lessons, read_state

BASE64 = "^([A-Za-z0-9+/]{2}([A-Za-z0-9+/]{2}|[A-Za-z0-9+/]=|==))*$"


class LessonRequest(QuickRequest):
    id: Name


class LessonUpload(FileRequest):
    name: Annotated[str, Field(max_length=255)]
    content: Annotated[str, Field(max_length=MOST_BYTES, pattern=BASE64)]


class NewLesson(LessonUpload):
    lane: ClassVar[str] = "quick"
    key: Name


class Course(TypedDict):
    lessons: list[LessonSummary]


class LessonStep(TypedDict):
    predict: str
    choices: list[str]
    do: str
    explain: str
    answer: int
    show: LinkState
    done: LinkState | None


class OpenedLesson(LessonSummary):
    steps: list[LessonStep]


def course(host: Host, request: QuickRequest) -> Course:
    return {"lessons": [each.summary(id, language()) for id, each in host.lessons.items()]}


def lesson(host: Host, request: LessonRequest) -> OpenedLesson:
    if request.id not in host.lessons:
        raise InputError(say("error.no_lesson", id=request.id))
    return _opened(request.id, host.lessons[request.id])


def lesson_file(host: Host, request: LessonUpload) -> OpenedLesson:
    """Read a file for the lesson editor. The server keeps nothing of it."""
    return _opened("", _uploaded(request))


def add_lesson(host: Host, request: NewLesson) -> OpenedLesson:
    """Offer the host's lesson until the server stops. It replaces one that was added under the same title."""
    host.access.require_host(request.key)
    found = _uploaded(request)
    id = "-".join(["own", *re.findall(r"\w+", found.file.title.casefold())])[:100]
    # A new dict, because other threads may be going through the old one.
    host.lessons = {**host.lessons, id: found}
    return _opened(id, found)


def _uploaded(request: LessonUpload) -> Lesson:
    """Read the file, with the checks of start-up."""
    found = lesson_in(base64.b64decode(request.content), request.name)
    check_lessons({request.name: found})
    return found


def _opened(id: str, found: Lesson) -> OpenedLesson:
    steps = [
        {**texts, "answer": step.answer, "show": read_state(step.show), "done": step.done and read_state(step.done)}
        for step, texts in zip(found.steps, found.step_texts(language()), strict=True)
    ]
    return {**found.summary(id, language()), "steps": cast(list[LessonStep], steps)}
