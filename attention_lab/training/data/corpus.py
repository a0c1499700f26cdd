"""The user's files become pairs: a text with its translation, or with its label."""

import csv
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.progress import follow

from .classes import UNLABELLED, inside, named_labels, read_document, side_with_labels
from .columns import choose_columns, column_languages, find_columns
from .labels import label_key
from .parallel import first_shifted_line, named_languages
from .records import is_json, read_records
from .table import Row, rows_of
from .text import ending, read_lines, read_text, tidy

Pair = tuple[str, str]
FAULTS_LISTED = 5
FIRST_ROWS = 10_000
"""These settle a file's columns. The others are never all in memory as rows."""


@dataclass(frozen=True, kw_only=True)
class FileLayout:
    """How the files are laid out. What is left out is worked out from them, or refused if they do not settle it."""

    separator: str | None = None
    header: bool | None = None
    columns: Sequence[str] = ()
    skip_bad_rows: bool = False
    languages: Sequence[str] = ()
    """Where a header or the files' names have both, they choose the columns and the direction."""
    labels: Sequence[str] = ()
    """If there are any, a row with another label is a bad row."""
    by_file: bool | None = None
    """Whether each file holds the texts of one label, and is named for it."""
    in_step: bool = False
    """Whether the user vouches that the lines of two files go together, however their lengths look."""


@dataclass
class Corpus:
    pairs: list[Pair] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """A message for each bad row, with its line number."""
    notes: list[str] = field(default_factory=list)
    languages: tuple[str, ...] = ()


def read_corpus(paths: Sequence[Path], labelled: bool = False, layout: FileLayout | None = None) -> Corpus:
    """Read one table or JSON file, two text files whose lines go together, or a file or folder for each label."""
    layout = layout or FileLayout()
    corpus = _read(paths, labelled, layout)
    if corpus.faults:
        listed = "\n".join(corpus.faults[:FAULTS_LISTED])
        if not layout.skip_bad_rows:
            raise InputError(say("data.bad_rows", count=len(corpus.faults), listed=listed))
        corpus.notes.append(say("data.skipped", count=len(corpus.faults), listed=listed))
    if not corpus.pairs:
        raise InputError(say("data.empty", path=paths[0]))
    return corpus


def read_pairs(path: Path) -> list[Pair]:
    """Read a file that has two tab-separated fields and no header."""
    return read_corpus([path], layout=FileLayout(separator="tab", header=False)).pairs


def _read(paths: Sequence[Path], labelled: bool, layout: FileLayout) -> Corpus:
    folders = [path for path in paths if path.is_dir()]
    if labelled and (folders or layout.by_file or (len(paths) > 2 and layout.by_file is None)):
        return _from_classes(paths, layout)
    if layout.by_file:
        raise InputError(say("data.by_file_translator"))
    if folders:
        raise InputError(say("data.folder", path=folders[0]))
    if len(paths) == 2:
        return _from_two_files(paths, labelled, layout)
    if len(paths) != 1:
        raise InputError(say("data.file_count", count=len(paths)))
    text = read_text(paths[0])
    reader = _from_json if not layout.separator and is_json(paths[0], text) else _from_table
    return reader(paths[0], text, labelled, layout)


def _from_table(path: Path, content: str, labelled: bool, layout: FileLayout) -> Corpus:
    rows = rows_of(path, content, layout.separator)
    first = list(islice(rows, FIRST_ROWS))
    found = find_columns(path, first, labelled, layout.header, layout.columns, layout.languages)
    corpus = Corpus(languages=found.languages)
    if header := found.header:
        text, answer = (header.cells[index] for index in (found.text, found.answer))
        corpus.notes.append(say("data.header", path=path, line=header.line, text=text, answer=answer))
        if above := first.index(header):
            corpus.notes.append(say("data.above_header", count=above))
    for line, cells in chain(found.rows, (row for row in rows if not header or row.cells != header.cells)):
        if not found.fits(cells):
            values = {"path": path, "line": line, "expected": found.width, "count": len(cells)}
            corpus.faults.append(say("data.too_wide" if len(cells) > found.width else "data.too_narrow", **values))
        elif all(pair := (cells[found.text], cells[found.answer])):
            _add(corpus, pair, layout.labels, path, line)
        else:
            column = (found.answer if pair[0] else found.text) + 1
            corpus.faults.append(say("data.empty_cell", path=path, line=line, column=column))
    return corpus


def _from_json(path: Path, content: str, labelled: bool, layout: FileLayout) -> Corpus:
    corpus = Corpus()
    records = read_records(path, content, corpus.faults)
    if not (first := list(islice(records, FIRST_ROWS))):
        return corpus
    keys = list(dict.fromkeys(key for record in first for key in record.fields))
    if len(keys) < 2:
        raise InputError(say("data.one_key", path=path))
    header, rows = Row(0, keys), [Row(line, [fields.get(key, "") for key in keys]) for line, fields in first]
    chosen = choose_columns(path, header, rows, len(keys), labelled, layout.columns, layout.languages)
    text, answer = (keys[index] for index in chosen)
    corpus.languages = column_languages(text, answer)
    corpus.notes.append(say("data.keys", path=path, text=text, answer=answer))
    for line, fields in chain(first, records):
        if all(pair := (fields.get(text, ""), fields.get(answer, ""))):
            _add(corpus, pair, layout.labels, path, line)
        else:
            corpus.faults.append(say("data.no_value", path=path, line=line, key=answer if pair[0] else text))
    return corpus


def _from_two_files(paths: Sequence[Path], labelled: bool, layout: FileLayout) -> Corpus:
    sides = [read_lines(path) for path in paths]
    if all(map(_is_table, paths, sides)):
        raise InputError(say("data.two_tables", first=paths[0], second=paths[1]))
    if labelled:
        answers = side_with_labels(paths, sides, layout.labels)
        if answers is None and layout.by_file is None:
            return _from_classes(paths, layout)
        way = -1 if answers == 0 else 1
        if len(sides[0]) != len(sides[1]):
            raise InputError(f"{_uneven(paths, sides)} {say('data.maybe_by_file')}")
        return _from_parallel(paths[::way], sides[::way], layout)
    languages = named_languages(paths, layout.languages)
    way = -1 if languages and languages[::-1] == tuple(layout.languages) else 1
    corpus = _from_parallel(paths[::way], sides[::way], layout)
    corpus.languages = languages[::way]
    if not layout.in_step and (line := first_shifted_line(*sides)):
        raise InputError(say("data.out_of_step", first=paths[0], second=paths[1], line=line))
    return corpus


def _from_parallel(paths: Sequence[Path], sides: Sequence[list[str]], layout: FileLayout) -> Corpus:
    sources, targets = sides
    if len(sources) != len(targets):
        raise InputError(_uneven(paths, sides))
    corpus = Corpus()
    for line, (source, target) in enumerate(zip(map(tidy, sources), map(tidy, targets), strict=True), start=1):
        if line == 1 and layout.header:
            continue
        if source and target:
            _add(corpus, (source, target), layout.labels, paths[1], line)
        elif source or target:
            corpus.faults.append(say("data.empty_line", path=paths[bool(source)], line=line))
    return corpus


def _uneven(paths: Sequence[Path], sides: Sequence[list[str]]) -> str:
    return say("data.uneven", first=paths[0], count=len(sides[0]), second=paths[1], other=len(sides[1]))


def _from_classes(paths: Sequence[Path], layout: FileLayout) -> Corpus:
    corpus = Corpus()
    for path, label in named_labels(paths, layout.labels):
        if label.casefold() in UNLABELLED:
            corpus.notes.append(say("data.unlabelled", path=path))
        elif not _is_known(label, layout.labels):
            corpus.faults.append(say("data.unknown_name", path=path, label=label, labels=", ".join(layout.labels)))
        else:
            texts = _documents(path, corpus.faults) if path.is_dir() else _one_a_line(path, layout)
            corpus.pairs += [(text, label) for text in texts]
            corpus.notes.append(say("data.by_file", path=path, label=label, count=len(texts)))
    if not layout.labels and len({label for _, label in corpus.pairs}) == len(corpus.pairs) > 2:
        raise InputError(say("data.one_each", path=paths[0]))
    return corpus


def _one_a_line(path: Path, layout: FileLayout) -> list[str]:
    lines = read_lines(path)
    if not layout.by_file and _is_table(path, lines):
        raise InputError(say("data.table_as_label", path=path))
    return [tidy(line) for line in lines[bool(layout.header) :] if line]


def _documents(folder: Path, faults: list[str]) -> list[str]:
    texts, paths = [], inside(folder)
    if deeper := [path for path in paths if path.is_dir()]:
        raise InputError(say("data.too_deep", path=folder, inner=deeper[0].name))
    for path in follow(paths, say("stage.reading", name=folder.name), len(paths)):
        try:
            if text := read_document(path):
                texts.append(text)
            else:
                faults.append(say("data.empty", path=path))
        except InputError as error:
            faults.append(str(error))
    return texts


def _is_table(path: Path, lines: list[str]) -> bool:
    """Whether the file has columns or JSON records, and not one text on each line."""
    first = [line for line in lines[:FIRST_ROWS] if line] or [""]
    if ending(path) == ".csv":
        for separator in ",;":
            ((width, count),) = Counter(map(len, csv.reader(first, delimiter=separator))).most_common(1)
            if width > 1 and count >= 0.9 * len(first):
                return True
    return is_json(path, first[0]) or 2 * sum("\t" in line for line in first) > len(first)


def _is_known(label: str, labels: Sequence[str]) -> bool:
    return not labels or label in labels or label_key(label) in map(label_key, labels)


def _add(corpus: Corpus, pair: Pair, labels: Sequence[str], path: Path, line: int) -> None:
    if _is_known(pair[1], labels):
        corpus.pairs.append(pair)
    else:
        corpus.faults.append(
            say("data.unknown_label", path=path, line=line, label=pair[1][:60], labels=", ".join(labels))
        )
