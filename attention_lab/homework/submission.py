"""A student's script or notebook, run as a module."""

import ast
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType, FunctionType, ModuleType
from typing import Any

from attention_lab.model import InputError

from .messages import message
from .report import Mistake, Unsure
from .source.cells import parse, read_cells
from .source.names import setting_roles
from .source.needed import Statement, needed
from .source.sizes import SIZES, shrink

PACKAGE, MODULE = "student_folder", "student_exercise"
DEFINITION = re.compile(r"^(?:def|class)\s+(\w+)", re.MULTILINE)


class Submission:
    def __init__(self, path: Path) -> None:
        try:
            cells = read_cells(path, path.read_bytes())
        except OSError as error:
            raise InputError(message("unreadable", path=path, reason=error.strerror)) from error
        self.path, self.text = path.resolve(), "\n".join(cell.text for cell in cells)
        self.cells = {f"{self.path}#{cell.number or ''}": cell for cell in cells}
        """By the file name under which each is compiled."""
        self.module = ModuleType(MODULE)
        self.module.__file__, self.module.__package__ = str(self.path), PACKAGE
        self.definitions: list[ast.FunctionDef | ast.ClassDef] = []
        self.failed: dict[str, Mistake] = {}
        """By name, why the statement that should have made it did not."""
        self._folders = [self.path.parent]

    def owns(self, value: Any) -> bool:
        """Whether it is a class or a function from the student's own files, and not from a library."""
        if not isinstance(value, type | FunctionType):
            return False
        source = Path(getattr(sys.modules.get(value.__module__), "__file__", None) or "/")
        library = {"site-packages", "attention_lab"} & {*source.parts, value.__module__.partition(".")[0]}
        return value.__module__ == MODULE or (not library and any(each in source.parents for each in self._folders))

    @contextmanager
    def running(self, asked: set[str], small: bool, home: Path | None = None) -> Iterator[None]:
        """Run what its definitions need. It can import its neighbours, and those in `home`, where it was copied from.

        `asked` are names to define in any case. If `small`, its constants get our sizes.
        """
        before, loaded = sys.path.copy(), set(sys.modules)
        self._folders += [home] if home else []
        sys.path[:0] = map(str, self._folders)
        # In a project, `from src.layers import ...` starts from a folder further up.
        sys.path += map(str, self._folders[-1].parents[:2])
        sys.modules[PACKAGE] = ModuleType(PACKAGE)
        sys.modules[PACKAGE].__path__ = list(map(str, self._folders))
        names = {MODULE, *(cell.module for cell in self.cells.values() if cell.module)} - loaded
        sys.modules.update(dict.fromkeys(names, self.module))
        try:
            self._run(asked, small)
            yield
        finally:
            sys.path[:] = before
            for name in set(sys.modules) - loaded:
                source = Path(getattr(sys.modules[name], "__file__", None) or "/")
                if name == PACKAGE or source.parent in self._folders:
                    del sys.modules[name]

    def _run(self, asked: set[str], small: bool) -> None:
        """As in Jupyter, an error in one place matters only to what needs that place."""
        statements, namespace = [], vars(self.module)
        for filename, cell in self.cells.items():
            try:
                statements += [Statement.of(node, filename) for node in parse(cell, filename).body]
            except SyntaxError as error:
                error.filename = filename
                self.failed |= dict.fromkeys(DEFINITION.findall(cell.text) or [""], self.explain(error))
        self.definitions = [each.node for each in statements if isinstance(each.node, ast.FunctionDef | ast.ClassDef)]
        if small:
            # A size such as `vocab_size = len(letters)` may come from data that is not here.
            roles = setting_roles(name for each in statements for name in each.binds if len(name) > 3)
            namespace |= {name: SIZES[role] for name, role in roles.items() if role == "vocab"}
        for statement in needed(statements, asked):
            try:
                exec(compile(ast.Module([statement.node], []), statement.filename, "exec"), namespace)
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
        if isinstance(error, SyntaxError) and error.filename in (None, *self.cells):
            place = self._place(error.filename or next(iter(self.cells)), error.lineno or 1)
            return Mistake("syntax", reason=error.msg, **place)
        reason = "\n".join([f"{type(error).__name__}: {error}"[:400], *getattr(error, "__notes__", [])])
        if not (place := self.locate(traceback.walk_tb(error.__traceback__))):
            return Unsure("cannot_call", reason=reason)
        if isinstance(error, NotImplementedError) and place["code"].startswith("raise"):
            return Mistake("unfinished", **place)
        # The student's own computer may have the library, the data, the memory or the GPU that this one lacks.
        elsewhere = isinstance(error, ImportError | OSError | MemoryError) or re.search("CUDA|allocate", reason)
        key = "no_input" if isinstance(error, EOFError) else "exception"
        return (Unsure if elsewhere else Mistake)(key, reason=reason, **place)

    def locate(self, frames: Iterable[tuple[FrameType, int]]) -> dict[str, str]:
        """Return the "line" and "code" of the last frame that is the student's, or nothing if none is."""
        own = [(frame.f_code.co_filename, line) for frame, line in frames if frame.f_code.co_filename in self.cells]
        return self._place(*own[-1]) if own else {}

    def _place(self, filename: str, line: int | None) -> dict[str, str]:
        cell, line = self.cells[filename], line or 1
        code = "".join(cell.text.split("\n")[line - 1 : line]).strip()[:200]
        return {"line": message("in_cell", line=line, cell=cell.number) if cell.number else str(line), "code": code}
