"""Places in the user's own source code, for messages and findings."""

import dis
import inspect
import linecache
import traceback
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType, FrameType
from typing import NamedTuple

import torch

_LAB = Path(__file__).parents[2]
_TORCH = str(Path(torch.__file__).parent)
_NOT_THE_USERS = (_TORCH, str(_LAB / "runners"), str(_LAB / "diagnosis"), "<frozen")
_CALLER = str(Path(__file__).with_name("call.py"))


class Line(NamedTuple):
    file: str
    number: int
    function: str

    @classmethod
    def of(cls, code: CodeType, number: int) -> "Line":
        return cls(code.co_filename, number, code.co_qualname.rpartition("<locals>.")[2])

    @property
    def code(self) -> str:
        """The text of the line. It is empty if the file cannot be read."""
        return linecache.getline(self.file, self.number).strip()

    def __str__(self) -> str:
        return f"{self.function}, {Path(self.file).name}:{self.number}"


def is_the_users(code: CodeType) -> bool:
    return not code.co_filename.startswith(_NOT_THE_USERS)


def users_lines(frames: Iterable[tuple[FrameType, int]] | None = None) -> Iterator[Line]:
    """Yield the user's lines that are running now, the innermost first, as far out as the lab's call of the module."""
    for frame, number in traceback.walk_stack(inspect.currentframe()) if frames is None else frames:
        if frame.f_code.co_filename == _CALLER:
            return
        if is_the_users(frame.f_code):
            yield Line.of(frame.f_code, number)


def running_calls() -> Iterator[FrameType]:
    """Yield the calls of any `forward` and of the user's functions that are running now, the innermost first."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_filename != _CALLER:
        if frame.f_code.co_name == "forward" or is_the_users(frame.f_code):
            yield frame
        frame = frame.f_back


def is_inside(torch_function: str) -> bool:
    """Whether a call of torch's Python function of that name is running now."""
    codes = (frame.f_code for frame, _ in traceback.walk_stack(inspect.currentframe()))
    return any(code.co_name == torch_function and code.co_filename.startswith(_TORCH) for code in codes)


def users_line(frames: Iterable[tuple[FrameType, int]] | None = None) -> Line | None:
    return next(users_lines(frames), None)


def line_that_sets(owner: object, attribute: str) -> Line | None:
    """Return the line of `owner`'s constructor that assigns this attribute, or registers it as a buffer."""
    for cls in type(owner).__mro__:
        code = getattr(vars(cls).get("__init__"), "__code__", None)
        for step in dis.get_instructions(code) if code and is_the_users(code) else ():
            if step.opname in ("STORE_ATTR", "LOAD_CONST") and step.argval == attribute and step.positions:
                return Line.of(code, step.positions.lineno or 0)  # type: ignore[arg-type]
    return None


def describe(error: BaseException) -> str:
    """Put an error in the user's code into one line, with the place that it came from."""
    line = users_line(reversed(list(traceback.walk_tb(error.__traceback__))))
    words = str(error).partition("\n")[0][:300].rstrip(".")
    return f"{type(error).__name__}: {words}" + (f" ({line})" if line else "")
