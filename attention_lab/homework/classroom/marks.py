"""A class's results: a row for each student, the commonest mistakes, and all that was not checked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..checker import named_for
from ..exercises import EXERCISES
from ..messages import gist, message
from ..report import RIGHT, TO_DO, UNCHECKED, WRONG, Report, Verdict, printable
from .handins import Skipped, Student

MOST_PRINTED = 10
RANKS = (TO_DO, UNCHECKED, WRONG, RIGHT)


@dataclass(frozen=True)
class StudentResult:
    student: Student
    reports: Sequence[Report]
    """One for each of the student's hand-ins."""

    @cached_property
    def best(self) -> dict[tuple[str, str], tuple[Path, Verdict]]:
        """The finding that counts for each exercise and part, with its file. Of equal ones the last counts."""
        found = [(report.path, each) for report in self.reports for each in report.verdicts]
        found.sort(key=lambda pair: -1 if pair[1].keys == ("not_found",) else RANKS.index(pair[1].status))
        return dict(sorted({(each.exercise, each.part): (path, each) for path, each in found}.items()))

    @cached_property
    def skipped(self) -> list[Skipped]:
        empty = [each for each in self.reports if each.problem]
        return self.student.skipped + [Skipped(each.path, f"{each.path}: {each.problem}", False) for each in empty]

    def count(self, status: str, exercise: str) -> int:
        """An exercise of which nothing was found is unchecked if it may be in a file that we could not follow."""
        statuses = [finding.status for _, finding in self.best.values() if finding.exercise == exercise]
        unsure = not self.best or any(each.serious for each in self.skipped)
        if not statuses and (unsure or not all(named_for(each.path) for each in self.reports)):
            statuses = [UNCHECKED] * len(EXERCISES[exercise])
        return statuses.count(status)

    def having(self, status: str) -> list[tuple[Path, Verdict]]:
        return [(path, finding) for path, finding in self.best.values() if finding.status == status]

    @property
    def notes(self) -> list[str]:
        notes = [each.reason for each in self.skipped if each.serious or not self.best]
        notes += [message("marks.nothing")] * (not self.best)
        for exercise in EXERCISES:
            count = sum(any(each.exercise == exercise for each in report.verdicts) for report in self.reports)
            notes += [message("marks.several", exercise=_stem(exercise), count=count)] * (count > 1)
        return notes

    @property
    def passed(self) -> bool:
        return 0 < len(self.having(RIGHT)) == len(self.best) and not any(each.serious for each in self.skipped)


class Marks:
    """The exercises that were set are taken to be those that anyone handed in."""

    def __init__(self, results: Sequence[StudentResult], strays: Sequence[Skipped]) -> None:
        self.results, self.strays = results, strays
        handed_in = {exercise for result in results for exercise, _ in result.best}
        self.parts = {name: len(parts) for name, parts in EXERCISES.items() if name in handed_in}

    def totals(self, result: StudentResult) -> tuple[int, int, int]:
        """Return the parts that are right, the parts that count, and the unchecked parts, which do not."""
        right, unchecked = (sum(result.count(status, name) for name in self.parts) for status in (RIGHT, UNCHECKED))
        return right, sum(self.parts.values()) - unchecked, unchecked

    def commonest(self) -> list[tuple[str, str, list[str]]]:
        """Return each mistake's exercise, its words, and who made it. A student counts once, in however many parts."""
        makers: dict[tuple[str, str], list[str]] = defaultdict(list)
        for result in self.results:
            made = {key: each.exercise for _, each in reversed(result.having(WRONG)) for key in each.keys}
            for key, exercise in made.items():
                if not key.startswith("hint."):
                    makers[exercise, key].append(result.student.owner.name)
        ranked = sorted(makers.items(), key=lambda item: (-len(item[1]), item[0]))
        return [(_stem(exercise), gist(key), names) for (exercise, key), names in ranked]

    def unchecked(self) -> Iterator[tuple[str, str, str, str]]:
        """Yield the student, the file, the part and the reason, for each unchecked part and each skipped file."""
        for result in self.results:
            name, seen = result.student.owner.name, {exercise for exercise, _ in result.best}
            for path, each in result.having(UNCHECKED):
                yield name, str(path), f"{_stem(each.exercise)}: {each.title}", each.text
            missing = [each for each in self.parts if each not in seen and result.count(UNCHECKED, each)]
            yield from ((name, "", _stem(each), message("not_found")) for each in missing)
            yield from ((name, str(each.shown), "", each.reason) for each in result.skipped)
        yield from (("", str(each.shown), "", each.reason) for each in self.strays)

    def tables(self) -> dict[str, list[list[object]]]:
        """Return the marks, the mistakes and the unchecked list, by their titles."""
        exercises = [message("marks.out_of", exercise=_stem(name), parts=parts) for name, parts in self.parts.items()]
        heading = [*_words("student id right parts"), *exercises, *_words("mistakes notes files unchecked")]
        mistakes = [[len(names), name, text, "; ".join(names)] for name, text, names in self.commonest()]
        tables: dict[str, list[Sequence[object]]] = {
            "sheet": [heading, *map(self._row, self.results)],
            "mistakes": [_words("count exercise mistake who"), *mistakes],
            "unchecked": [_words("student file part reason"), *self.unchecked()],
        }
        return {message(f"marks.{name}"): [list(map(_cell, row)) for row in rows] for name, rows in tables.items()}

    def _row(self, result: StudentResult) -> list[object]:
        owner, (right, counted, unchecked) = result.student.owner, self.totals(result)
        mistakes = dict.fromkeys(f"{_stem(each.exercise)}: {each.text}" for _, each in result.having(WRONG))
        files = dict.fromkeys(str(path) for path, _ in result.best.values())
        texts = [" | ".join(each) for each in (mistakes, result.notes, files)]
        marks = [_mark(result, exercise) for exercise in self.parts]
        return [owner.name, owner.id, *((right, counted) if counted else ("", "")), *marks, *texts, unchecked]

    def lines(self) -> Iterator[str]:
        """Yield what is printed after the reports. One student alone is only told what was skipped."""
        if len(self.results) > 1:
            yield from ("", message("marks.heading", count=len(self.results)))
        for result in self.results:
            owner, (right, counted, unchecked) = result.student.owner, self.totals(result)
            if len(self.results) > 1:
                name = owner.name if owner.id in ("", owner.name) else f"{owner.name} ({owner.id})"
                yield printable(f"{f'{right}/{counted}' if counted else '?':>7}  {name}")
                parts = [each.title for _, each in result.having(UNCHECKED)]
                notes = [f"{message('summary_unchecked', count=unchecked)} {', '.join(parts)}".strip()] * bool(
                    unchecked
                )
                yield from (printable(f"{'':>11}{note}") for note in notes)
            yield from (printable(f"{'':>11}{note}") for note in result.notes)
            yield from _listed([each for each in result.skipped if each.reason not in result.notes], " " * 11)
        yield from _listed(self.strays, "")
        if len(self.results) > 1 and (commonest := self.commonest()[:MOST_PRINTED]):
            yield message("marks.commonest")
            yield from (f"{len(names):>7}  {name}: {text}" for name, text, names in commonest)


def _mark(result: StudentResult, exercise: str) -> object:
    """An exercise that was not handed in has an empty cell, and one with unchecked parts says so. Neither is 0."""
    right, unchecked = result.count(RIGHT, exercise), result.count(UNCHECKED, exercise)
    if unchecked:
        return message(
            "marks.partly" if unchecked < len(EXERCISES[exercise]) else "status.unchecked", right=right, count=unchecked
        )
    return right if any(name == exercise for name, _ in result.best) else ""


def _listed(skipped: Sequence[Skipped], indent: str) -> list[str]:
    names = [each.shown.name for each in skipped[:MOST_PRINTED]] + ["…"] * (len(skipped) > MOST_PRINTED)
    return [printable(indent + message("marks.skipped", count=len(skipped), names=", ".join(names)))] * bool(skipped)


def _words(columns: str) -> list[str]:
    return [message(f"marks.{column}") for column in columns.split()]


def _stem(exercise: str) -> str:
    return Path(exercise).stem


def _cell(value: object) -> object:
    return " ".join(printable(value).split()) if isinstance(value, str) else value
