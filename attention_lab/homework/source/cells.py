"""The Python in a script or a notebook. A script is one cell."""

import ast
import io
import json
import re
from dataclasses import dataclass
from pathlib import Path

from attention_lab.model import InputError

from ..messages import message

SUFFIXES = (".py", ".ipynb")
CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
PYTHON_MAGICS = ("time", "timeit", "capture", "prun")
"""The cell magics whose cell is still Python."""
TIMED = re.compile(r"(\s*)%time\s+(.+)")
IPYTHON_LINE = re.compile(r"(\s*)([%!?].*|[\w., ]+=\s*[%!].*|[\w.]+\?\??\s*|(pip|conda|cd|ls) .*)")
"""A magic, a shell line, the result of either, a call for help, or a magic without its sign."""


@dataclass(frozen=True)
class CodeCell:
    text: str
    number: int | None = None
    """In a notebook, counted from the top, text cells included."""
    module: str | None = None
    """The module that `%%writefile` would make of it."""


def read_cells(path: Path) -> list[CodeCell]:
    source = path.read_bytes()
    if path.suffix.lower() != ".ipynb":
        if b"\0" in source:
            raise InputError(message("not_utf8", path=path))
        return [CodeCell(io.TextIOWrapper(io.BytesIO(source), "utf-8-sig", "replace").read())]
    try:
        cells = enumerate(json.loads(source)["cells"], 1)
        code = {number: "".join(cell["source"]) for number, cell in cells if cell["cell_type"] == "code"}
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(message("not_notebook", path=path)) from error
    return [cell for number, text in code.items() if (cell := _python_cell(text, number))]


def _python_cell(text: str, number: int) -> CodeCell | None:
    text = re.sub(r"\r\n?", "\n", text)
    if not (magic := CELL_MAGIC.match(text)):
        return CodeCell(text, number)
    if magic[1] in ("writefile", "file") and (module := re.search(r"(\w+)\.py\b", magic[2])):
        return CodeCell(text, number, module[1])
    return CodeCell(text, number) if magic[1] in PYTHON_MAGICS else None


def parse(cell: CodeCell, filename: str) -> ast.Module:
    """Parse a cell without IPython's own lines.

    Only a line that Python refuses is left out: `% 2` may continue a sum.
    """
    lines = cell.text.split("\n")
    while True:
        try:
            return ast.parse("\n".join(lines), filename)
        except SyntaxError as error:
            index = min(error.lineno or 1, len(lines)) - 1
            if not (line := IPYTHON_LINE.fullmatch(lines[index])):
                raise
        timed = TIMED.fullmatch(line[0])
        lines[index] = line[1] + (timed[2] if timed else "pass")
        continued = line[0]
        while not timed and continued.endswith("\\") and (index := index + 1) < len(lines):
            continued, lines[index] = lines[index], ""
