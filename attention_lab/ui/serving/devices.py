"""What a server's threads mean for its device. Two threads on Apple's GPU abort the process (PyTorch issue 197805)."""

import threading
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext

from attention_lab.model import pick_device
from attention_lab.runners.base import BaseRunner

_MPS = threading.RLock()


def serving_device(name: str) -> str:
    """Return the device to serve on. "auto" gives the CPU in place of MPS, where visitors would have to take turns."""
    device = pick_device(name)
    return "cpu" if device.type == "mps" and name.lower() == "auto" else str(device)


def device_turn(device: str, models: Iterable[BaseRunner]) -> AbstractContextManager[object]:
    """Return the lock to hold, before any other, while a model loads or runs. Only on MPS does it make anyone wait."""
    return _MPS if "mps" in {serving_device(device), *(model.device.type for model in models)} else nullcontext()
