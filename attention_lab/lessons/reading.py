"""A lesson is NAME.json. Its words in another language are NAME.LANGUAGE.json, beside it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from typing_extensions import TypedDict

from attention_lab.locales import languages, say
from attention_lab.model import InputError

from .course import PART_OF

FOLDER = Path(__file__).with_name("data")
LESSON_VERSION = 2


class StepWords(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    predict: str
    choices: list[str] = Field(min_length=2, max_length=5)
    do: str
    explain: str


class StoredStep(StepWords):
    answer: int
    """The right choice, from 0."""
    show: dict[str, Any]
    """The tab and Scene that the step opens on, as in a link."""
    done: dict[str, Any] | None = None
    """The same after the student has acted, for "Show me"."""

    @model_validator(mode="after")
    def _answer_is_a_choice(self) -> Self:
        if not 0 <= self.answer < len(self.choices):
            raise ValueError(say("error.range", name="answer", value=self.answer, low=0, high=len(self.choices) - 1))
        return self

    @property
    def scenes(self) -> list[dict[str, Any]]:
        """The scenes of `show` and `done`. One that is no JSON object is left for the check of links to report."""
        return [state["scene"] for state in (self.show, self.done or {}) if isinstance(state.get("scene"), dict)]


class LessonWords(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format_version: int = Field(ge=1, le=LESSON_VERSION)
    title: str
    about: str = ""
    steps: list[StepWords]


class LessonFile(LessonWords):
    minutes: int = 7
    model: str | None = None
    """The model of every scene that names none."""
    steps: list[StoredStep] = Field(min_length=1)  # type: ignore[assignment]

    @model_validator(mode="after")
    def _give_scenes_the_model(self) -> Self:
        for step in self.steps if self.model else ():
            for scene in step.scenes:
                scene.setdefault("model", self.model)
        return self


class LessonSummary(TypedDict):
    id: str
    part: str
    """Its part of the course. The title's words are "course." and this."""
    title: str
    about: str
    minutes: int
    models: list[str]


@dataclass(frozen=True)
class Lesson:
    path: Path
    file: LessonFile
    translations: dict[str, LessonWords]

    @property
    def steps(self) -> list[StoredStep]:
        return self.file.steps

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(str(scene.get("model")) for step in self.steps for scene in step.scenes))

    def words(self, language: str) -> LessonWords:
        return self.translations.get(language, self.file)

    def summary(self, id: str, language: str) -> LessonSummary:
        words = self.words(language)
        return {
            "id": id,
            "part": PART_OF.get(id, "own"),
            "title": words.title,
            "about": words.about,
            "minutes": self.file.minutes,
            "models": self.models,
        }

    def step_texts(self, language: str) -> list[dict[str, Any]]:
        return [step.model_dump(include=set(StepWords.model_fields)) for step in self.words(language).steps]


def read_lessons(extra: Path | None = None) -> dict[str, Lesson]:
    """Return the course in its order, and then a folder's lessons. One with a bundled lesson's name replaces that."""
    bundled = _read_folder(FOLDER)
    return {id: bundled[id] for id in PART_OF} | (_read_folder(extra) if extra else {})


def lesson_in(content: bytes, name: str) -> Lesson:
    """Read a lesson that came without its folder, as an upload does. Messages call the file `name`."""
    return Lesson(Path(name), _read(Path(name), LessonFile, content), {})


def _read_folder(folder: Path) -> dict[str, Lesson]:
    paths = {path.stem: path for path in sorted(folder.glob("[!.]*")) if path.suffix.lower() == ".json"}
    if not paths:
        raise InputError(say("error.no_lessons", path=folder))
    lessons = {name: _read_lesson(path) for name, path in paths.items() if name.rpartition(".")[0] not in paths}
    for path in paths.values():
        name, _, language = path.stem.rpartition(".")
        if name in lessons:
            lessons[name].translations[language.lower()] = _read_translation(path, language, lessons[name])
    return lessons


def _read_lesson(path: Path) -> Lesson:
    try:
        return Lesson(path, _read(path, LessonFile), {})
    except InputError:
        if _is_translation(path):
            raise InputError(say("error.lone_translation", path=path, languages=", ".join(languages()))) from None
        raise


def _read_translation(path: Path, language: str, original: Lesson) -> LessonWords:
    if language.lower() not in languages():
        raise InputError(say("error.lesson_language", path=path, languages=", ".join(languages())))
    words = _read(path, LessonWords)
    if [len(step.choices) for step in words.steps] != [len(step.choices) for step in original.steps]:
        raise InputError(say("error.lesson_translation", path=path, original=original.path.name))
    return words


def _is_translation(path: Path) -> bool:
    """Tell whether the file has steps with nothing but words in them."""
    try:
        return bool(_read(path, LessonWords).steps)
    except InputError:
        return False


Form = TypeVar("Form", bound=LessonWords)


def _read(path: Path, form: type[Form], content: bytes | None = None) -> Form:
    try:
        return form.model_validate(json.loads(path.read_bytes() if content is None else content))
    except ValidationError as error:
        first = error.errors()[0]
        # Steps count from 1 on the page.
        where = " ".join(str(part + 1) if isinstance(part, int) else part for part in first["loc"])
        raise InputError(say("error.unreadable", path=path, reason=f"{where}: {first['msg']}")) from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(say("error.lesson_encoding", path=path, line=line)) from error
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(say("error.unreadable", path=path, reason=error)) from error
