"""Places in the user's own source code, for messages and findings."""

import dis
import linecache
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FrameType

import torch

_LAB = Path(__file__).parents[2]
_NOT_THE_USERS = (str(Path(torch.__file__).parent), str(_LAB / "runners"), str(_LAB / "diagnosis"), "<frozen")


@dataclass(frozen=True)
class Line:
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


def users_line(frames: Iterable[tuple[FrameType, int]] | None = None) -> Line | None:
    """Return the first of `frames` that is in the user's code. By default, that is the line which is running now."""
    frames = traceback.walk_stack(None) if frames is None else frames
    return next((Line.of(frame.f_code, number) for frame, number in frames if is_the_users(frame.f_code)), None)


def users_lines() -> list[Line]:
    """Return every line of the user's that is running now, the innermost first."""
    return [Line.of(frame.f_code, number) for frame, number in traceback.walk_stack(None) if is_the_users(frame.f_code)]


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
