"""What the checker found, and how it is printed."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from .messages import catalogue, message

RIGHT, WRONG, TO_DO, UNCHECKED = STATUSES = ("right", "wrong", "todo", "unchecked")
"""A part that is still to do is a wrong one, by a kinder name. An unchecked one is neither right nor wrong."""
WIDTH = 110


class Mistake(Exception):
    """Ends the check of one part. Each key names a message."""

    def __init__(self, *keys: str, **values: object) -> None:
        super().__init__("\n".join(message(key, **values) for key in keys))
        self.keys = keys


class Unsure(Mistake):
    """Ends the check of a part that may well be right."""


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
    """The findings on one file."""

    path: Path
    findings: list[Verdict]
    printed: str = ""
    """The start of what the student's code printed."""
    problem: str = ""
    """Why it has no findings."""

    def __str__(self) -> str:
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        column = 2 + max(len(message(f"status.{status}")) for status in STATUSES)
        indent, told = " " * (2 + column), dict[str, str]()
        yield str(self.path)
        yield from (f"  {line}" for line in self.problem.splitlines())
        for exercise, findings in groupby(self.findings, lambda each: each.exercise):
            yield from [f" {Path(exercise).stem}"] * (exercise != self.path.name)
            for finding in findings:
                yield f"  {message(f'status.{finding.status}'):<{column}}{finding.title}"
                repeated = finding.text in told and finding.keys != ("not_found",)
                text = message("same_as", part=told[finding.text]) if repeated else finding.text
                yield from (indent + row for line in text.splitlines() for row in _wrap(line, WIDTH - len(indent)))
                if finding.text:
                    told.setdefault(finding.text, finding.title)
        if self.printed:
            yield from ["  " + message("printed"), *(indent + line for line in self.printed.splitlines())]
        right, unchecked = (sum(each.status == status for each in self.findings) for status in (RIGHT, UNCHECKED))
        if right < len(self.findings):
            yield message("summary", right=right, parts=len(self.findings) - unchecked)
            yield from [message("summary_unchecked", count=unchecked)] * bool(unchecked)
        elif right:
            yield message("all_right")


def printable(line: str) -> str:
    """A student's text must not move the teacher's cursor."""
    return "".join(each if each.isprintable() else " " for each in line)


def _wrap(line: str, width: int) -> list[str]:
    return textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False)
