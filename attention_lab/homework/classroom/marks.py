"""A class's results: a row for each student, the commonest mistakes, and all that was not checked."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..checker import named_for
from ..exercises import EXERCISES
from ..messages import gist, message
from ..report import NOT_FOUND, RIGHT, TO_DO, UNCHECKED, WRONG, Verdict, printable
from .handins import Skipped, Student

MOST_PRINTED = 10
RANKS = (TO_DO, UNCHECKED, WRONG, RIGHT)
INDENT = " " * 11


class Marks:
    """One student's marks in the exercises that were set."""

    def __init__(self, student: Student, exercises: Sequence[str]) -> None:
        self.owner, reports = student.owner, student.reports
        found = [(report.path, each) for report in reports for each in report.verdicts]
        found.sort(key=lambda pair: -1 if pair[1].keys == NOT_FOUND else RANKS.index(pair[1].status))
        best = {(each.exercise, each.part): (path, each) for path, each in found}
        self.best = [best[part] for part in sorted(best)]
        """The verdict that counts for each part, with its file. Of equal ones the last counts."""
        empty = [Skipped(each.path, f"{each.path}: {each.problem}", serious=False) for each in reports if each.problem]
        self.skipped = student.skipped + empty
        self.counts = {name: Counter[str]() for name in exercises}
        for _, each in self.best:
            self.counts[each.exercise][each.status] += 1
        # An exercise of which nothing was found is not checked if it may be in a file that we could not follow.
        unread = not self.best or any(each.serious for each in self.skipped)
        unsure = unread or not all(named_for(each.path) for each in reports)
        self.unseen = [name for name in exercises if unsure and not self.counts[name]]
        self.counts |= {name: Counter({UNCHECKED: len(EXERCISES[name])}) for name in self.unseen}
        self.right = len(self.having(RIGHT))
        self.unchecked = sum(each[UNCHECKED] for each in self.counts.values())
        self.out_of = sum(len(EXERCISES[name]) for name in exercises) - self.unchecked
        self.passed = not unread and self.right == len(self.best)
        self.notes = [each.reason for each in self.skipped if each.serious or not self.best]
        if not self.best:
            self.notes.append(message("marks.nothing"))
        for name in exercises:
            if (count := sum(any(each.exercise == name for each in report.verdicts) for report in reports)) > 1:
                self.notes.append(message("marks.several", exercise=_stem(name), count=count))

    def having(self, status: str) -> list[Verdict]:
        return [each for _, each in self.best if each.status == status]

    def row(self) -> list[object]:
        mistakes = [f"{_stem(each.exercise)}: {each.text}" for each in self.having(WRONG)]
        files = [str(path) for path, _ in self.best]
        texts = [" | ".join(dict.fromkeys(each)) for each in (mistakes, self.notes, files)]
        total = (self.right, self.out_of) if self.out_of else ("", "")
        return [self.owner.name, self.owner.id, *total, *map(_mark, self.counts.values()), *texts, self.unchecked]

    def not_checked(self) -> Iterator[tuple[str, str, str]]:
        """Yield the file, the part and the reason, for each unchecked part and each skipped file."""
        for path, each in self.best:
            if each.status == UNCHECKED:
                yield str(path), f"{_stem(each.exercise)}: {each.title}", each.text
        yield from (("", _stem(name), message(*NOT_FOUND)) for name in self.unseen)
        yield from ((str(each.shown), "", each.reason) for each in self.skipped)


def tables(everyone: Sequence[Marks], strays: Sequence[Skipped]) -> dict[str, list[list[object]]]:
    """Return the marks, the mistakes and the unchecked list, by their titles."""
    columns = [message("marks.out_of", exercise=_stem(name), parts=len(EXERCISES[name])) for name in everyone[0].counts]
    heading = [*_words("student id right parts"), *columns, *_words("mistakes notes files unchecked")]
    mistakes = [(len(names), name, text, "; ".join(names)) for name, text, names in _commonest(everyone)]
    unchecked = [(marks.owner.name, *each) for marks in everyone for each in marks.not_checked()]
    unchecked += [("", str(each.shown), "", each.reason) for each in strays]
    sheets: dict[str, list[Sequence[object]]] = {
        "sheet": [heading, *(marks.row() for marks in everyone)],
        "mistakes": [_words("count exercise mistake who"), *mistakes],
        "unchecked": [_words("student file part reason"), *unchecked],
    }
    return {message(f"marks.{name}"): [list(map(_cell, row)) for row in rows] for name, rows in sheets.items()}


def summary(everyone: Sequence[Marks], strays: Sequence[Skipped]) -> Iterator[str]:
    """Yield what is printed after the reports. One student alone is only told what was skipped."""
    if is_class := len(everyone) > 1:
        yield from ("", message("marks.heading", count=len(everyone)))
    for marks in everyone:
        if is_class:
            owner, total = marks.owner, f"{marks.right}/{marks.out_of}" if marks.out_of else "?"
            yield f"{total:>7}  {owner.name}" + ("" if owner.id in ("", owner.name) else f" ({owner.id})")
        if is_class and marks.unchecked:
            titles = ", ".join(each.title for each in marks.having(UNCHECKED))
            yield f"{INDENT}{message('summary_unchecked', count=marks.unchecked)} {titles}".rstrip()
        yield from (INDENT + note for note in marks.notes)
        if others := [each for each in marks.skipped if each.reason not in marks.notes]:
            yield INDENT + _listed(others)
    if strays:
        yield _listed(strays)
    if is_class and (commonest := _commonest(everyone)[:MOST_PRINTED]):
        yield message("marks.commonest")
        yield from (f"{len(names):>7}  {name}: {text}" for name, text, names in commonest)


def _commonest(everyone: Sequence[Marks]) -> list[tuple[str, str, list[str]]]:
    """Return each mistake's exercise, its words, and who made it. A student counts once, in however many parts."""
    makers: dict[tuple[str, str], list[str]] = defaultdict(list)
    for marks in everyone:
        made = {key: each.exercise for each in reversed(marks.having(WRONG)) for key in each.keys}
        for key, exercise in made.items():
            if not key.startswith("hint."):
                makers[exercise, key].append(marks.owner.name)
    ranked = sorted(makers.items(), key=lambda item: (-len(item[1]), item[0]))
    return [(_stem(exercise), gist(key), names) for (exercise, key), names in ranked]


def _mark(counts: Counter[str]) -> object:
    """An exercise that was not handed in has an empty cell, and one with unchecked parts says so. Neither is 0."""
    if unchecked := counts[UNCHECKED]:
        key = "marks.partly" if unchecked < counts.total() else "status.unchecked"
        return message(key, right=counts[RIGHT], count=unchecked)
    return counts[RIGHT] if counts else ""


def _listed(skipped: Sequence[Skipped]) -> str:
    names = ", ".join(each.shown.name for each in skipped[:MOST_PRINTED])
    return message("marks.skipped", count=len(skipped), names=names + (", …" if skipped[MOST_PRINTED:] else ""))


def _words(columns: str) -> list[str]:
    return [message(f"marks.{column}") for column in columns.split()]


def _stem(exercise: str) -> str:
    return Path(exercise).stem


def _cell(value: object) -> object:
    return " ".join(printable(value).split()) if isinstance(value, str) else value
