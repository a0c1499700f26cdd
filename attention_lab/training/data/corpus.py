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

from .classes import UNLABELLED, entries_of, named_labels, read_document, side_with_labels
from .columns import Columns
from .labels import label_key
from .layout import FileLayout
from .names import named_languages
from .parallel import first_shifted_line
from .records import is_json, record_rows
from .table import FIRST_ROWS, table_rows
from .text import ending, read_lines, read_text, tidy

Pair = tuple[str, str]
FAULTS_LISTED = 5


@dataclass
class Corpus:
    layout: FileLayout
    pairs: list[Pair] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """A message for each bad row, with its line number."""
    notes: list[str] = field(default_factory=list)
    languages: tuple[str, ...] = ()

    def add(self, texts: Sequence[str], answer: str, path: Path, line: int = 0) -> None:
        """Add each text with that answer, or else a fault if the answer is a label that the model lacks."""
        labels = self.layout.labels
        if not labels or answer in labels or label_key(answer) in map(label_key, labels):
            self.pairs += [(text, answer) for text in texts]
        else:
            key = "data.unknown_label" if line else "data.unknown_name"
            self.faults.append(say(key, path=path, line=line, label=answer[:60], labels=", ".join(labels)))


def read_corpus(paths: Sequence[Path], layout: FileLayout) -> Corpus:
    """Read one table or JSON file, two text files whose lines go together, or a file or folder for each label."""
    corpus, folders = Corpus(layout), [path for path in paths if path.is_dir()]
    if layout.labelled and (folders or layout.by_file or (len(paths) > 2 and layout.by_file is None)):
        _read_classes(corpus, paths)
    elif layout.by_file or folders:
        raise InputError(say("data.by_file_translator") if layout.by_file else say("data.folder", path=folders[0]))
    elif len(paths) == 2:
        _read_two_files(corpus, paths)
    elif len(paths) == 1:
        _read_table(corpus, paths[0])
    else:
        raise InputError(say("data.file_count", count=len(paths)))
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
    return read_corpus([path], FileLayout(separator="tab", header=False)).pairs


def _read_table(corpus: Corpus, path: Path) -> None:
    content, layout = read_text(path), corpus.layout
    as_json = not layout.separator and is_json(path, content)
    rows = record_rows(path, content, corpus.faults) if as_json else table_rows(path, content, layout.separator)
    found = Columns(path, list(islice(rows, FIRST_ROWS)), layout)
    if found.header:
        text, answer = found.names[found.text], found.names[found.answer]
        corpus.languages = named_languages([text, answer])
        key = "data.keys" if as_json else "data.header"
        corpus.notes.append(say(key, path=path, line=found.header.line, text=text, answer=answer))
    if found.above:
        corpus.notes.append(say("data.above_header", count=found.above))
    for line, cells in chain(found.body, (row for row in rows if row.cells != found.names)):
        if not found.fits(cells):
            key = "data.too_wide" if len(cells) > found.width else "data.too_narrow"
            corpus.faults.append(say(key, path=path, line=line, expected=found.width, count=len(cells)))
        elif cells[found.text] and cells[found.answer]:
            corpus.add([cells[found.text]], cells[found.answer], path, line)
        else:
            empty = found.answer if cells[found.text] else found.text
            key, column = ("data.no_value", found.names[empty]) if as_json else ("data.empty_cell", empty + 1)
            corpus.faults.append(say(key, path=path, line=line, column=column))


def _read_two_files(corpus: Corpus, paths: Sequence[Path]) -> None:
    layout, sides = corpus.layout, [read_lines(path) for path in paths]
    if all(map(_is_table, paths, sides)):
        raise InputError(say("data.two_tables", first=paths[0], second=paths[1]))
    answers = side_with_labels(paths, sides, layout.labels) if layout.labelled else 1
    if answers is None and layout.by_file is None:
        return _read_classes(corpus, paths)
    if len(sides[0]) != len(sides[1]):
        uneven = say("data.uneven", first=paths[0], count=len(sides[0]), second=paths[1], other=len(sides[1]))
        raise InputError(f"{uneven} {say('data.maybe_by_file')}" if layout.labelled else uneven)
    if not (layout.labelled or layout.in_step) and (shifted := first_shifted_line(*sides)):
        raise InputError(say("data.out_of_step", first=paths[0], second=paths[1], line=shifted))
    corpus.languages = () if layout.labelled else named_languages([path.name for path in paths], layout.languages)
    if answers == 0 or (corpus.languages and corpus.languages[::-1] == tuple(layout.languages)):
        paths, sides, corpus.languages = paths[::-1], sides[::-1], corpus.languages[::-1]
    for line, (text, answer) in islice(enumerate(zip(*sides, strict=True), start=1), bool(layout.header), None):
        if text and answer:
            corpus.add([tidy(text)], tidy(answer), paths[1], line)
        elif text or answer:
            corpus.faults.append(say("data.empty_line", path=paths[bool(text)], line=line))


def _read_classes(corpus: Corpus, paths: Sequence[Path]) -> None:
    for path, label in named_labels(paths, corpus.layout.labels):
        if label.casefold() in UNLABELLED:
            corpus.notes.append(say("data.unlabelled", path=path))
            continue
        texts = _documents(path, corpus.faults) if path.is_dir() else _one_a_line(path, corpus.layout)
        corpus.add(texts, label, path)
        corpus.notes.append(say("data.by_file", path=path, label=label, count=len(texts)))
    if not corpus.layout.labels and len({label for _, label in corpus.pairs}) == len(corpus.pairs) > 2:
        raise InputError(say("data.one_each", path=paths[0]))


def _one_a_line(path: Path, layout: FileLayout) -> list[str]:
    lines = read_lines(path)
    if not layout.by_file and _is_table(path, lines):
        raise InputError(say("data.table_as_label", path=path))
    return [tidy(line) for line in lines[bool(layout.header) :] if line]


def _documents(folder: Path, faults: list[str]) -> list[str]:
    texts, paths = [], entries_of(folder)
    if deeper := [path for path in paths if path.is_dir()]:
        raise InputError(say("data.too_deep", path=folder, inner=deeper[0].name))
    for path in follow(paths, say("stage.reading", name=folder.name), len(paths)):
        try:
            texts.append(read_document(path))
        except InputError as error:
            faults.append(str(error))
    return texts


def _is_table(path: Path, lines: list[str]) -> bool:
    """Whether the file has columns or JSON records, and not one text on each line."""
    first = [line for line in lines[:FIRST_ROWS] if line] or [""]
    for separator in ",;" if ending(path) == ".csv" else "":
        ((width, count),) = Counter(map(len, csv.reader(first, delimiter=separator))).most_common(1)
        if width > 1 and count >= 0.9 * len(first):
            return True
    return is_json(path, first[0]) or 2 * sum("\t" in line for line in first) > len(first)
