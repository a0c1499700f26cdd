"""Noticing that memory has run out, or is about to."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import torch

MEMINFO, CGROUP = Path("/proc/meminfo"), Path("/sys/fs/cgroup")
RESERVE_BYTES, LARGEST_RUN_BYTES = 50e6, 700e6
CHECK_SECONDS = 0.02

_REFUSED = re.compile(r"DefaultCPUAllocator|bad_alloc|bad allocation|out of memory")
"""Only CUDA's allocator has an error class of its own. The CPU's and that of MPS raise a RuntimeError."""


def is_out_of_memory(error: BaseException | None) -> bool:
    if error is None:
        return False
    refused = isinstance(error, RuntimeError) and bool(_REFUSED.search(str(error)))
    return refused or isinstance(error, MemoryError | torch.OutOfMemoryError) or is_out_of_memory(error.__cause__)


def _figures(path: Path) -> dict[str, int]:
    return {name: int(number) for name, number in re.findall(r"(?m)^(\w+):? +(\d+)", path.read_text())}


def free_bytes() -> float:
    """Return the free memory on Linux, within the container's limit if there is one. Elsewhere, return infinity."""
    free = float("inf")
    with suppress(OSError, KeyError):
        machine = _figures(MEMINFO)
        free = 1024 * (machine["MemAvailable"] + machine["SwapFree"])
    # With no limit, the file says "max".
    with suppress(OSError, KeyError, ValueError):
        limit, used = (int((CGROUP / f"memory.{name}").read_text()) for name in ("max", "current"))
        cached = _figures(CGROUP / "memory.stat")
        free = min(free, limit - used + cached["inactive_file"] + cached["active_file"])
    return free


def memory_guard() -> Callable[[], None]:
    """Return a check that raises MemoryError in time. Linux never refuses an allocation, and kills the process later.

    A Run is a copy of all that its pass recorded, so as much must be left as the work has taken so far.
    """
    at_first, due = free_bytes(), 0.0

    def check() -> None:
        nonlocal due
        if time.monotonic() >= due:
            free, due = free_bytes(), time.monotonic() + CHECK_SECONDS
            if free < RESERVE_BYTES or (free < LARGEST_RUN_BYTES and free < at_first - free):
                raise MemoryError

    return check
