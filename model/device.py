"""Where the model runs."""

import re
import warnings
from functools import cache

import torch

from .errors import InputError


def pick_device(name: str = "auto") -> torch.device:
    """Return the device of that name. "auto" takes the first that works of CUDA, MPS (Apple's GPU) and the CPU."""
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())] if torch.cuda.is_available() else []
    gpus += ["mps"] if torch.backends.mps.is_available() else []
    wanted = {"cuda": "cuda:0"}.get(name.lower(), name.lower())
    if wanted == "auto":
        for gpu in gpus:
            if not (fault := _fault_of(gpu)):
                return torch.device(gpu)
            warnings.warn(f"The device '{gpu}' is not used, because a trial on it failed: {fault}", stacklevel=1)
    if wanted in ("auto", "cpu"):
        return torch.device("cpu")
    if wanted in gpus:
        if fault := _fault_of(wanted):
            raise InputError(f"A trial on the device '{name}' failed, so choose cpu or another PyTorch build: {fault}")
        return torch.device(wanted)
    if re.fullmatch(r"cuda:\d+|mps", wanted):
        present = ", ".join([*gpus, "cpu"])
        raise InputError(f"The device '{name}' is not available to this PyTorch. Available: {present}.")
    raise InputError(f"Unknown device '{name}'. Choose auto, cpu, cuda, cuda:N or mps.")


@cache
def _fault_of(device: str) -> str | None:
    """Return what goes wrong in a trial on it, if anything. PyTorch calls a GPU available even with no code for it."""
    x = torch.linspace(-1, 1, 32, device="cpu").view(4, 8)
    try:
        there = x.to(device)
        # A GPU reports a failure late, so the result is fetched.
        weights = (there @ there.mT).softmax(dim=-1).cpu()
    except Exception as error:
        return str(error).partition("\n")[0] or type(error).__name__
    return None if torch.allclose(weights.float(), (x @ x.mT).softmax(dim=-1).float(), atol=0.01) else "a wrong result"
