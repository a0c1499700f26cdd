"""What the checker found, and how it is printed."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from .messages import catalogue, message

RIGHT, WRONG, TO_DO, UNCHECKED = STATUSES = ("right", "wrong", "todo", "unchecked")
"""A part that is still to do is a wrong one, by a kinder name. An unchecked one is neither right nor wrong."""
NOT_FOUND = ("not_found",)
WIDTH = 110


class Mistake(Exception):
    """Ends the check of a part that is wrong in any design. Each key names a message."""

    def __init__(self, *keys: str, **values: object) -> None:
        super().__init__("\n".join(message(key, **values) for key in keys))
        self.keys = keys


class Unexplained(Mistake):
    """A crash, or a result that no known fault gives. It is wrong in a stub, where we know how to call the code."""


class Unsure(Mistake):
    """Ends the check of a part that may well be right."""


class Unlike(Exception):
    """The definition does not behave like the part that is being looked for."""


@dataclass(frozen=True)
class Verdict:
    exercise: str
    part: str
    status: str
    keys: tuple[str, ...] = ()
    text: str = ""
    name: str = ""
    """What the student calls the part, if that is not the stub's name."""

    @property
    def title(self) -> str:
        """Most parts go by their name in the stub, in every language."""
        return catalogue().get(f"part.{self.part}", self.part) + (f" ({self.name})" if self.name else "")


@dataclass(frozen=True)
class Report:
    """The verdicts on one file."""

    path: Path
    verdicts: list[Verdict]
    printed: str = ""
    """The start of what the student's code printed."""
    problem: str = ""
    """Why it has no verdicts."""

    def __str__(self) -> str:
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        column = 2 + max(len(message(f"status.{status}")) for status in STATUSES)
        indent, first_with = " " * (2 + column), dict[str, Verdict]()
        wrapper = textwrap.TextWrapper(WIDTH, indent, indent, break_long_words=False, break_on_hyphens=False)
        yield str(self.path)
        yield from (f"  {line}" for line in self.problem.splitlines())
        for exercise, verdicts in groupby(self.verdicts, lambda each: each.exercise):
            if exercise != self.path.name:
                yield f" {Path(exercise).stem}"
            for verdict in verdicts:
                yield f"  {message(f'status.{verdict.status}'):<{column}}{verdict.title}"
                text, first = verdict.text, first_with.setdefault(verdict.text, verdict)
                if text and first is not verdict and verdict.keys != NOT_FOUND:
                    text = message("same_as", part=first.title)
                yield from (row for line in text.splitlines() for row in wrapper.wrap(line))
        if self.printed:
            yield from ["  " + message("printed"), *(indent + line for line in self.printed.splitlines())]
        statuses = [each.status for each in self.verdicts]
        right, unchecked = statuses.count(RIGHT), statuses.count(UNCHECKED)
        if right < len(statuses):
            yield message("summary", right=right, parts=len(statuses) - unchecked)
        elif right:
            yield message("all_right")
        if unchecked:
            yield message("summary_unchecked", count=unchecked)


def printable(line: str) -> str:
    """Replace control characters, so that a student's text cannot move the teacher's cursor."""
    return "".join(each if each.isprintable() else " " for each in line)
