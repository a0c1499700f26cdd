"""`my_model.py:build` on the command line: the file is run, and that function gives the model."""

import linecache
import re
import sys
import threading
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.base import BaseRunner

from .lines import describe
from .wrap import wrap

_NAME = re.compile(r"(?P<file>.+\.py)(:(?P<function>\w*))?")


def names_a_file(name: object) -> bool:
    return bool(_NAME.fullmatch(str(name)))


class ModelFile:
    """The model that a function in the user's file builds, and builds again after the file or a neighbour is saved.

    This runs the file, so `name` must come from the person at the keyboard, never from a visitor to the page.
    """

    def __init__(self, name: str) -> None:
        if not (parts := _NAME.fullmatch(name)):
            raise InputError(say("build.name", name=name))
        self.path = Path(parts["file"]).expanduser().resolve()
        self.function = parts["function"] or "build"
        if not self.path.is_file():
            raise InputError(say("build.no_file", path=parts["file"]))
        self.name = f"{self.path.name}:{self.function}"
        self.error: str | None = None
        """Why the latest save gave no model. `model` is then the last good one."""
        self.builds = 1
        """How many models it has built."""
        self._building = threading.Lock()
        self._modules: dict[str, Path] = {}
        self._stamps: dict[Path, tuple[int, int] | None] = {}
        self.model = self._build()

    def refresh(self) -> bool:
        """Build the model again if one of its files has changed, and say whether one had."""
        with self._building:
            if all(_stamp(path) == stamp for path, stamp in self._stamps.items()):
                return False
            try:
                self.model, self.error, self.builds = self._build(), None, self.builds + 1
            except InputError as error:
                self.error = str(error)
            return True

    def _build(self) -> BaseRunner:
        # The stamps are taken first, so that a save during the build is not missed.
        self._stamps = {path: _stamp(path) for path in (self.path, *self._stamps)}
        for name in self._modules:
            sys.modules.pop(name, None)
        linecache.checkcache()
        before = set(sys.modules)
        cached = sys.dont_write_bytecode
        # Python trusts cached bytecode if the source has the same size and was saved in the same second.
        sys.dont_write_bytecode = True
        try:
            if not callable(build := getattr(self._imported(), self.function, None)):
                raise InputError(say("build.no_function", path=self.path.name, function=self.function))
            built = build()
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            if isinstance(error, SyntaxError) and error.filename:
                self._stamps.setdefault(Path(error.filename), _stamp(Path(error.filename)))
            raise InputError(say("build.failed", name=self.name, error=describe(error))) from error
        finally:
            sys.dont_write_bytecode = cached
            self._note_neighbours(set(sys.modules) - before)
        return _wrapped(built)

    def _imported(self) -> ModuleType:
        """Run the file as an import, so that what is under `if __name__ == "__main__"` is left out."""
        if str(self.path.parent) not in sys.path:
            sys.path.insert(0, str(self.path.parent))
        name = self.path.stem if self.path.stem not in sys.modules else f"{self.path.stem}_to_wrap"
        # Dataclasses and pickle look a class's module up by its name.
        sys.modules[name] = module = ModuleType(name)
        module.__file__ = str(self.path)
        if not self.path.is_file():
            raise InputError(say("build.no_file", path=self.path.name))
        exec(compile(self.path.read_bytes(), self.path, "exec"), vars(module))
        return module

    def _note_neighbours(self, imported: set[str]) -> None:
        """The user's own modules are those that were found beside the file, and not in an environment below it."""
        files = {name: Path(file) for name in imported if (file := vars(sys.modules[name]).get("__file__"))}
        self._modules = {
            name: file
            for name, file in files.items()
            if file == self.path
            or file.is_relative_to(self.path.parent / name.partition(".")[0])
            or file == self.path.with_name(f"{name}.py")
        }
        self._stamps = {file: _stamp(file) for file in self._modules.values()} | self._stamps


def _wrapped(built: Any) -> BaseRunner:
    """The function returns what `lab.wrap` does, a module, or a module and then its tokenizer or tokenizers."""
    if isinstance(built, BaseRunner):
        return built
    module, *tokenizers = built if isinstance(built, tuple) and 1 <= len(built) <= 3 else (built,)
    if len(tokenizers) == 2 and all(type(each).__name__ in ("function", "method") for each in tokenizers):
        tokenizers = [SimpleNamespace(encode=tokenizers[0], decode=tokenizers[1])]
    return wrap(module, **dict(zip(("tokenizer", "target_tokenizer"), tokenizers, strict=False)))


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        return path.stat().st_mtime_ns, path.stat().st_size
    except OSError:
        return None
