"""A student's script or notebook, run as a module."""

import __future__

import ast
import re
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from attention_lab.model import InputError

from .messages import message
from .report import Mistake, Unexplained, Unsure
from .source.cells import parse, read_cells
from .source.names import setting_roles
from .source.needed import Statement, needed
from .source.sizes import SIZES, shrink

PACKAGE, MODULE = "student_folder", "student_exercise"
DEFINITION = re.compile(r"^(?:def|class)\s+(\w+)", re.MULTILINE)


class Submission:
    def __init__(self, path: Path) -> None:
        try:
            cells = read_cells(path)
        except OSError as error:
            raise InputError(message("unreadable", path=path, reason=error.strerror)) from error
        self.path, self.text = path.resolve(), "\n".join(cell.text for cell in cells)
        self.cells = {f"<student {cell.number or ''}>": cell for cell in cells}
        """The cells, by the file name under which each is compiled."""
        self.module = ModuleType(MODULE)
        self.module.__file__, self.module.__package__ = str(self.path), PACKAGE
        self.statements: list[Statement] = []
        self.failed: dict[str, Mistake] = {}
        """For each name that is missing, why the statement that should have made it did not."""
        self._folders = [self.path.parent]

    def owns(self, value: Any) -> bool:
        """Whether it is a class or a function from the student's own files, and not from a library."""
        if not isinstance(value, type | FunctionType):
            return False
        source = Path(getattr(sys.modules.get(value.__module__), "__file__", None) or "/")
        library = {"site-packages", "attention_lab"} & {*source.parts, value.__module__.partition(".")[0]}
        return value.__module__ == MODULE or (not library and any(each in source.parents for each in self._folders))

    def run(self, asked: set[str], small: bool, home: Path) -> None:
        """Run what its definitions need. As in Jupyter, an error in one place matters only to what needs that place.

        `asked` are names to define in any case. If `small`, its constants get our sizes. It can import its neighbours,
        and those in `home`, where it was copied from. The process is then no use for another student's file.
        """
        self._folders.append(home)
        # In a project, `from src.layers import ...` starts from a folder further up.
        sys.path[:] = [*map(str, self._folders), *sys.path, *map(str, home.parents[:2])]
        sys.modules[PACKAGE] = ModuleType(PACKAGE)
        sys.modules[PACKAGE].__path__ = list(map(str, self._folders))
        flags, namespace = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, vars(self.module)
        if re.search("from __future__ import.*annotations", self.text):
            flags |= __future__.annotations.compiler_flag
        for filename, cell in self.cells.items():
            sys.modules.setdefault(cell.module or MODULE, self.module)
            try:
                self.statements += [Statement(node, filename, flags) for node in parse(cell, filename).body]
            except SyntaxError as error:
                error.filename = filename
                self.failed |= dict.fromkeys(DEFINITION.findall(cell.text) or [""], self.explain(error))
        sys.modules[MODULE] = self.module
        if small:
            # A size such as `vocab_size = len(letters)` may come from data that is not here.
            roles = setting_roles(name for each in self.statements for name in each.binds if len(name) > 3)
            namespace |= {name: SIZES[role] for name, role in roles.items() if role == "vocab"}
        for statement in needed(self.statements, asked):
            try:
                exec(statement.code, namespace)
            except (Exception, SystemExit) as error:
                self.failed |= dict.fromkeys(statement.binds or [""], self.explain(error))
            if small and not isinstance(statement.node, ast.FunctionDef | ast.Import):
                shrink(namespace)

    def explain(self, error: BaseException) -> Mistake:
        """Return any error as a mistake, placed at the last of the student's lines that it passed through."""
        if isinstance(error, Mistake):
            return error
        if isinstance(error, NameError) and (failure := self.failed.get(error.name or "") or self.failed.get("")):
            return failure
        if isinstance(error, SyntaxError) and (place := self.locate([(error.filename, error.lineno or 1)])):
            return Unexplained("syntax", reason=error.msg, **place)
        reason = "\n".join([f"{type(error).__name__}: {error}"[:400], *getattr(error, "__notes__", [])])
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        if not (place := self.locate(reversed(frames))):
            return Unsure("cannot_call", reason=reason)
        if isinstance(error, NotImplementedError) and place["code"].startswith("raise"):
            return Mistake("unfinished", **place)
        # The student's own computer may have the library, the data, the memory or the GPU that this one lacks.
        elsewhere = isinstance(error, ImportError | OSError | MemoryError) or re.search("CUDA|allocate", reason)
        key = "no_input" if isinstance(error, EOFError) else "exception"
        return (Unsure if elsewhere else Unexplained)(key, reason=reason, **place)

    def locate(self, places: Iterable[tuple[str | None, int]]) -> dict[str, str]:
        """Return the "line" and "code" of the first file name and line that is the student's, or nothing."""
        for filename, line in places:
            if cell := self.cells.get(filename or ""):
                code = "".join(cell.text.split("\n")[line - 1 : line]).strip()[:200]
                where = message("in_cell", line=line, cell=cell.number) if cell.number else str(line)
                return {"line": where, "code": code}
        return {}
