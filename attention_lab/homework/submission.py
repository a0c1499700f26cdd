"""A student's file, run as a module."""

import ast
import sys
import traceback
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from .report import Mistake

MODULE = "student_exercise"
AddArguments = Callable[[ArgumentParser], None]


class Submission:
    def __init__(self, path: Path, source: bytes, add_train_arguments: AddArguments) -> None:
        """`add_train_arguments` is the trainer's own, so a student's command is read as the trainer would read it."""
        self.path, self.source, self.add_train_arguments = path.resolve(), source, add_train_arguments
        self.module = ModuleType(MODULE)
        self.module.__file__ = str(self.path)

    def __getitem__(self, name: str) -> Any:
        if not callable(found := getattr(self.module, name, None)):
            raise Mistake("missing", name=name)
        return found

    def defined_names(self) -> set[str]:
        """Found without running the file, which may not be an exercise at all."""
        tree = ast.parse(self.source, self.path)
        return {node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}

    @contextmanager
    def running(self) -> Iterator[None]:
        """As under `python FILE`, it can import its neighbours. No bytecode is cached, so none goes stale."""
        before = sys.path.copy()
        sys.path.insert(0, str(self.path.parent))
        sys.modules[MODULE] = self.module
        try:
            exec(compile(self.source, self.path, "exec"), vars(self.module))
            yield
        finally:
            sys.path[:] = before
            del sys.modules[MODULE]

    def explain(self, error: BaseException) -> Mistake:
        """Any error as a mistake, at the last of the student's lines that it passed through."""
        if isinstance(error, Mistake):
            return error
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == str(self.path)]
        if isinstance(error, SyntaxError) and error.filename in (None, str(self.path)):
            return Mistake("syntax", line=error.lineno or 1, reason=error.msg, code=(error.text or "").strip())
        reason = "\n".join([f"{type(error).__name__}: {error}"[:400], *getattr(error, "__notes__", [])])
        if not lines:
            return Mistake("cannot_call", reason=reason)
        code = decode_source(self.source).split("\n")[lines[-1] - 1].strip()
        if isinstance(error, NotImplementedError) and code.startswith("raise"):
            return Mistake("unfinished", line=lines[-1])
        return Mistake("exception", line=lines[-1], code=code, reason=reason)
