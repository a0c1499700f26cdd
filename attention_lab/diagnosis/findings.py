"""What a diagnosis says. The words are looked up when they are read, so they come in the reader's language."""

import base64
import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from textwrap import fill, indent

from attention_lab.lessons.reading import read_lessons
from attention_lab.locales import language, say
from attention_lab.runners.wrapped.lines import Line

from .grid import Grid

LESSONS = {
    **dict.fromkeys(("softmax_axis", "same_projection"), "02-one-head"),
    "wrong_scale": "03-scaling",
    "no_positions": "04-word-order",
    "heads_mixed": "05-many-heads",
    **dict.fromkeys(("sees_future", "cross_masked", "target_not_shifted"), "07-causal-mask"),
    **dict.fromkeys(("padding_leaks", "not_a_number", "batch_mixed", "padding_in_loss"), "08-padding"),
}
"""Any other finding leads to the lesson on finding bugs."""
USUAL_ADDRESS = "http://127.0.0.1:7860/"
_lessons = cache(read_lessons)


@dataclass(frozen=True)
class Finding:
    name: str
    form: str
    """Which way the bug showed. It names the evidence's words."""
    values: Mapping[str, object] = field(default_factory=dict)
    """The numbers and places in the evidence."""
    line: Line | None = None
    """Where in the user's code the tensor was made."""
    picture: Grid | None = None
    cause: str = ""
    """Names the words that say what is wrong with that code, where the form alone does not."""

    @property
    def message(self) -> str:
        return say(f"finding.{self.name}")

    @property
    def evidence(self) -> str:
        shown = {name: f"{each:.3g}" if isinstance(each, float) else each for name, each in self.values.items()}
        keys = [f"evidence.{self.form}", *([f"cause.{self.cause}"] if self.cause else [])]
        return " ".join(say(key, **shown) for key in keys)

    @property
    def lesson(self) -> str:
        return LESSONS.get(self.name, "10-find-the-bug")

    @property
    def link(self) -> str:
        """After the page's address, this opens the lesson."""
        opening = _lessons()[self.lesson].steps[0].show
        state = json.dumps(opening | {"lesson": {"id": self.lesson}}, separators=(",", ":"))
        return "#1." + base64.urlsafe_b64encode(zlib.compress(state.encode())).decode().rstrip("=")

    def __str__(self) -> str:
        title = _lessons()[self.lesson].summary(self.lesson, language())["title"]
        parts = [self.name, _paragraph(self.message), _paragraph(self.evidence)]
        if self.line:
            parts += [f"  {self.line}", f"    {self.line.code}".rstrip()]
        if self.picture:
            parts += [_paragraph(self.picture.caption), indent(str(self.picture), "    ")]
        return "\n".join([*parts, f"  {say('diagnosis.lesson', title=title)}", f"  {USUAL_ADDRESS}{self.link}"])


@dataclass(frozen=True)
class Note:
    """Not a bug: something that could not be checked, or that is unusual."""

    name: str
    values: Mapping[str, object] = field(default_factory=dict)

    def __str__(self) -> str:
        return say(f"remark.{self.name}", **self.values)


class Diagnosis(list[Finding]):
    """The findings, causes before their effects. Empty if none of the checks found anything."""

    def __init__(self, results: Iterable[Finding | Note] = (), watched: bool = False) -> None:
        self.remarks = list[Note]()
        self._clean = "diagnosis.clean_loop" if watched else "diagnosis.clean"
        for each in results:
            self.add(each)

    def add(self, result: Finding | Note) -> None:
        """A bug that shows again in the same way, in another layer or another step, is listed once."""
        if isinstance(result, Note):
            self.remarks.append(result)
        elif all((each.name, each.form) != (result.name, result.form) for each in self):
            self.append(result)

    @property
    def notes(self) -> list[str]:
        return [str(each) for each in self.remarks]

    @property
    def summary(self) -> str:
        return say("diagnosis.found", count=len(self)) if self else say(self._clean)

    def __repr__(self) -> str:
        notes = [f"{say('diagnosis.note')}\n{_paragraph(note)}" for note in self.notes]
        return "\n\n".join([fill(self.summary, 100), *map(str, self), *notes])


def _paragraph(text: str) -> str:
    return fill(text, 100, initial_indent="  ", subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
