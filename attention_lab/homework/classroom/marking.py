"""Checks everything that was asked for, prints the reports, and writes the marks."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from attention_lab.exports.spreadsheet import to_csv, to_xlsx
from attention_lab.model import InputError
from attention_lab.writing import check_writable, write_file

from ..messages import message
from .handins import Collector, Student
from .isolation import ProcessLimits, check_each
from .marks import Marks, StudentResult


def mark(paths: Sequence[Path], limits: ProcessLimits, table: Path | None, overwrite: bool) -> bool:
    """Return whether everything is right. A path with nothing to check is refused at the end, and stops no other."""
    files = _claim(table, overwrite) if table else []
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        collector = Collector(Path(scratch))
        marks = Marks(_check(collector.collect(paths), Path(scratch), limits), collector.strays)
    for line in marks.lines():
        print(line)
    if files and marks.results:
        tables = marks.tables()
        for path, content in zip(files, map(to_csv, tables.values()) if files[1:] else [to_xlsx(tables)], strict=True):
            write_file(path, content, overwrite)
            print(message("copy.wrote", path=path))
    if collector.refusals:
        raise InputError("\n".join(collector.refusals))
    return all(result.passed for result in marks.results)


def _check(students: Sequence[Student], scratch: Path, limits: ProcessLimits) -> list[StudentResult]:
    results = []
    with closing(check_each([handin for each in students for handin in each.handins], scratch, limits)) as coming:
        for student in students:
            reports = []
            for _ in student.handins:
                reports.append(next(coming))
                print(reports[-1], flush=True)
            results.append(StudentResult(student, reports))
    return results


def _claim(table: Path, overwrite: bool) -> list[Path]:
    """Return the files to write, or refuse before the wait. A teacher may have added to the last ones."""
    if table.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(message("marks.bad_path", path=table))
    beside = ("mistakes", "unchecked") if table.suffix.lower() == ".csv" else ()
    files = [table, *(table.with_stem(f"{table.stem}-{name}") for name in beside)]
    for path in files:
        check_writable(path, overwrite)
    return files
