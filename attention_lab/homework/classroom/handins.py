"""From the paths on the command line to each student's files. Every file is checked, or listed with the reason."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp

from attention_lab.model import InputError

from ..checker import parts_in
from ..messages import message
from ..projects import film_reviews, translator
from ..report import Report
from ..source.cells import SUFFIXES
from ..submission import Submission
from .archives import unpack
from .owners import EXERCISE, Owner, home_of, named_by_platform, own_name, owner_of

NOT_ENTERED = ("aclImdb", "attention_lab", "site-packages", "venv", "node_modules")
"""Folders of data and of libraries. Each is listed as one skipped file."""
MAY_HOLD_ANSWERS = re.compile(r"\.(py|ipynb)\.\w+$|\.(rar|7z|tar|gz|tgz|xz|bz2)$", re.IGNORECASE)


@dataclass(frozen=True)
class Handin:
    """One file to check."""

    path: Path
    shown: Path
    """The path as the teacher knows it, which may lead through a ZIP file."""
    neighbours: Mapping[str, Path]
    """The student's other files in that folder, by the names that the student gave them."""


@dataclass(frozen=True)
class Skipped:
    shown: Path
    reason: str
    serious: bool = True
    """Whether it may hold answers, as an archive or an unreadable script may."""


@dataclass
class Student:
    owner: Owner
    handins: list[Handin] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    reports: list[Report] = field(default_factory=list)


class Collector:
    """Reads files, and runs none. ZIP files are unpacked into `scratch`."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.refusals: list[str] = []
        """One for each path that was asked for by name and has nothing to check."""
        self.strays: list[Skipped] = []
        """The skipped files of a class's folder that are no student's, such as the platform's index."""
        self._unpacked: dict[Path, Path] = {}
        self._troubles: dict[Path, str] = {}

    def collect(self, paths: Sequence[Path]) -> list[Student]:
        students: dict[tuple[Owner, Path | None], Student] = {}
        for path in dict.fromkeys(paths):
            whole = path.is_dir() or _is_zip(path)
            try:
                found = self._folder(path) if whole else [self._file(path)]
            except InputError as error:
                self.refusals.append(str(error))
                among_others = len(paths) > 1 and path.exists()
                found = [Student(owner_of(path), skipped=[Skipped(path, str(error))])] if among_others else []
            for each in found:
                # Without an id, one name in two folders may be two students.
                place = None if each.owner.id else (path if whole else path.parent).resolve()
                student = students.setdefault((each.owner, place), Student(each.owner))
                student.handins += each.handins
                student.skipped += each.skipped
        return list(students.values())

    def _file(self, path: Path) -> Student:
        if path.exists() and path.suffix.lower() not in SUFFIXES:
            raise InputError(message("skipped.kind", path=path))
        if not parts_in(Submission(path)):
            raise InputError(message("skipped.no_code", path=path))
        owner = owner_of(path)
        others = [each for each in path.parent.iterdir() if each.is_file() and owner_of(each) == owner]
        return Student(owner, [self._handin(path, others)])

    def _folder(self, path: Path) -> list[Student]:
        folder = self._unpack(path) if _is_zip(path) else path
        entries: dict[Owner, list[Path]] = {}
        for entry in [folder] if named_by_platform(folder) else _class_entries(folder):
            entries.setdefault(owner_of(entry, inside=True), []).append(entry)
        students = [self._student(*each) for each in entries.items()]
        skipped = [each for student in students for each in student.skipped]
        if not (working := [each for each in students if each.handins]):
            reasons = [each.reason for each in skipped if each.serious]
            raise InputError("\n".join([*reasons, message("no_exercises", path=path)]))
        homes = {home_of(each) for own in entries.values() for each in own if not named_by_platform(each)}
        if len(working) == 1 and working[0].owner in homes:
            # One student's own folder: what else it holds is their data and models, not their classmates.
            return [Student(working[0].owner, working[0].handins, skipped)]
        self.strays += [file for each in students if each.owner in homes and not each.handins for file in each.skipped]
        return [each for each in students if each.owner not in homes or each.handins]

    def _student(self, owner: Owner, entries: list[Path]) -> Student:
        student, files = Student(owner), [file for entry in entries for file in _files(entry)]
        # The list grows as ZIP files are unpacked.
        for file in files:
            shown = self._shown(file)
            if file in self._troubles:
                student.skipped.append(Skipped(shown, self._troubles[file]))
            try:
                if _is_zip(file) and sum(map(_is_zip, shown.parents)) < 3:
                    files += _files(self._unpack(file))
                elif own_name(file) in (translator.FILE, film_reviews.FILE):
                    continue
                elif file.suffix.lower() not in SUFFIXES or file.is_dir():
                    serious = bool(MAY_HOLD_ANSWERS.search(file.name))
                    student.skipped.append(Skipped(shown, message("skipped.kind", path=shown), serious))
                elif parts_in(Submission(file)):
                    student.handins.append(self._handin(file, files))
                else:
                    student.skipped.append(Skipped(shown, message("skipped.no_code", path=shown), serious=False))
            except InputError as error:
                student.skipped.append(Skipped(shown, str(error).replace(str(file), str(shown))))
        return student

    def _handin(self, path: Path, others: Sequence[Path]) -> Handin:
        beside = [each for each in others if each.parent == path.parent and each.is_file() and each != path]
        return Handin(path.resolve(), self._shown(path), {own_name(each): each.resolve() for each in beside})

    def _unpack(self, path: Path) -> Path:
        folder = Path(mkdtemp(dir=self.scratch)) / path.stem
        self._unpacked[folder] = self._shown(path)
        self._troubles |= unpack(path, folder, self._unpacked[folder])
        return folder

    def _shown(self, path: Path) -> Path:
        folder = next((each for each in path.parents if each in self._unpacked), None)
        return self._unpacked[folder] / path.relative_to(folder) if folder else path


def _class_entries(folder: Path) -> list[Path]:
    """Return the files and folders that belong to a student each. Unpacking often wraps them in more folders."""
    entries = []
    for each in sorted(folder.glob("*")):
        # A teacher may keep a folder for each exercise, with every student's file in it.
        entries += sorted(each.glob("*")) if each.is_dir() and EXERCISE.fullmatch(each.name) else [each]
    entries = [each for each in entries if _is_visible(each.name)]
    holders = [each for each in entries if each.is_dir() or _is_code(each) or _is_zip(each)]
    if len(holders) == 1 and (wrapper := holders[0]).is_dir() and not named_by_platform(wrapper):
        inner = _class_entries(wrapper)
        owners = {owner_of(each, inside=True) for each in inner}
        own = any(owner_of(each, inside=True) == owner_of(wrapper) and _is_code(each) for each in inner)
        if not own and (len(owners) > 1 or any(map(named_by_platform, inner))):
            return inner + [each for each in entries if each != wrapper]
    return entries


def _files(entry: Path) -> Iterator[Path]:
    if not entry.is_dir() or entry.name in NOT_ENTERED:
        yield entry
        return
    for folder, folders, names in os.walk(entry):
        yield from (Path(folder, name) for name in sorted([*names, *{*folders} & {*NOT_ENTERED}]) if _is_visible(name))
        folders[:] = sorted(name for name in folders if _is_visible(name) and name not in NOT_ENTERED)


def _is_visible(name: str) -> bool:
    """Hidden files and caches are a system's or an editor's, and no student handed them in."""
    return not name.startswith(".") and name not in ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


def _is_code(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()
