"""Checks everything that was asked for, prints the reports, and writes the marks."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from attention_lab.exports.spreadsheet import to_csv, to_xlsx
from attention_lab.model import InputError
from attention_lab.writing import check_writable, write_file

from ..messages import message
from ..report import printable
from .handins import Collector
from .isolation import ProcessLimits, check_each
from .marks import Marks, summary, tables


def mark(paths: Sequence[Path], limits: ProcessLimits, table: Path | None, overwrite: bool) -> bool:
    """Return whether everything is right. A path with nothing to check is refused at the end, and stops no other."""
    files = _claim(table, overwrite) if table else []
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        collector = Collector(Path(scratch))
        students = collector.collect(paths)
        work = [(student, handin) for student in students for handin in student.handins]
        with closing(check_each([handin for _, handin in work], scratch, limits)) as reports:
            for (student, _), report in zip(work, reports, strict=True):
                student.reports.append(report)
                print(report, flush=True)
    # The exercises that were set are taken to be those that anyone handed in.
    exercises = {each.exercise for student in students for report in student.reports for each in report.verdicts}
    everyone = [Marks(student, sorted(exercises)) for student in students]
    for line in summary(everyone, collector.strays):
        print(printable(line))
    if files and everyone:
        sheets = tables(everyone, collector.strays)
        for path, content in zip(files, map(to_csv, sheets.values()) if files[1:] else [to_xlsx(sheets)], strict=True):
            write_file(path, content, overwrite)
            print(message("copy.wrote", path=path))
    if collector.refusals:
        raise InputError("\n".join(collector.refusals))
    return all(marks.passed for marks in everyone)


def _claim(table: Path, overwrite: bool) -> list[Path]:
    """Return the files to write, or refuse before the wait. A teacher may have added to the last ones."""
    if table.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(message("marks.bad_path", path=table))
    beside = ("mistakes", "unchecked") if table.suffix.lower() == ".csv" else ()
    files = [table, *(table.with_stem(f"{table.stem}-{name}") for name in beside)]
    for path in files:
        check_writable(path, overwrite)
    return files
