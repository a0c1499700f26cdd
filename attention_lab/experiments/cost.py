"""What length costs on this machine: attention alone, against the whole layer around it."""

import math
import os
import pickle
import statistics
import subprocess
import sys
import time
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from attention_lab.model import Config, EncoderLayer, attention

LENGTHS = tuple(2**n for n in range(4, 12))


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int
    """The most bytes that new tensors held at one time. Inputs and weights are not counted."""


@dataclass(frozen=True)
class CostPoint:
    length: int
    attention: Cost
    layer: Cost


class _TensorMeter(TorchFunctionMode):
    """Follows every tensor made, until it is freed. Unlike the process's size, this is exact on any device."""

    def __init__(self) -> None:
        super().__init__()
        self.alive: dict[int, int] = {}
        self.peak = 0

    def __torch_function__(self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if isinstance(result, torch.Tensor):
            storage = result.untyped_storage()
            inputs = {each.untyped_storage().data_ptr() for each in args if isinstance(each, torch.Tensor)}
            if storage.data_ptr() not in inputs:
                self.alive[storage.data_ptr()] = storage.nbytes()
                weakref.finalize(storage, self.alive.pop, storage.data_ptr(), None)
                self.peak = max(self.peak, sum(self.alive.values()))
        return result


def peak_bytes(work: Callable[[], object]) -> int:
    with _TensorMeter() as meter:
        work()
    return meter.peak


@torch.no_grad()
def cost_curve(config: Config, device: torch.device, lengths: Sequence[int] = LENGTHS) -> list[CostPoint]:
    """Measure one encoder layer on a sequence of each length. A time is the median of five runs, taken in turns."""
    layer = EncoderLayer(config, 0).to(device).eval()
    points = []
    for length in lengths:
        x = torch.randn(1, length, config.d_model, device=device)
        q, k, v = torch.randn(3, 1, config.n_heads, length, config.d_k, device=device)
        mask = torch.ones(length, dtype=torch.bool, device=device)
        works = (partial(attention, q, k, v, mask), partial(layer, x, mask))
        peaks = [peak_bytes(work) for work in works]
        times = zip(*([_seconds(work, device) for work in works] for _ in range(5)), strict=True)
        points.append(CostPoint(length, *map(Cost, map(statistics.median, times), peaks)))
    return points


def cost_curve_apart(config: Config, device: torch.device, lengths: Sequence[int] = LENGTHS) -> list[CostPoint]:
    """Run `cost_curve` in another process, so that its hundreds of megabytes go back to the system afterwards.

    It does not use multiprocessing, which would run a second time the whole script that called `lab.serve`.
    """
    work = pickle.dumps(partial(cost_curve, config, device, lengths))
    program = "import pickle, sys; pickle.dump(pickle.load(sys.stdin.buffer)(), sys.stdout.buffer)"
    ours = {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": str(torch.get_num_threads())}
    command = [sys.executable, "-c", program]
    return pickle.loads(subprocess.check_output(command, input=work, env=os.environ | ours))


def _seconds(work: Callable[[], object], device: torch.device) -> float:
    started = time.perf_counter()
    work()
    if device.type != "cpu":
        torch.accelerator.synchronize(device)
    return time.perf_counter() - started


def takeover(lengths: Sequence[int], attention_cost: Sequence[float], layer_cost: Sequence[float]) -> int | None:
    """Return the length from which attention is at least half of the layer's cost, or None if it never stays so."""
    shares = [part / whole for part, whole in zip(attention_cost, layer_cost, strict=True)]
    below = [index for index, share in enumerate(shares) if share < 0.5]
    if not below:
        return lengths[0]
    last = below[-1]
    if last == len(shares) - 1:
        return None
    way = (0.5 - shares[last]) / (shares[last + 1] - shares[last])
    return round(lengths[last] * math.pow(lengths[last + 1] / lengths[last], way))
