"""Where the model runs."""

import re

import torch

from .errors import InputError


def pick_device(name: str = "auto") -> torch.device:
    """The default takes CUDA, then MPS (Apple's GPU), then the CPU. Any other name must be on this machine."""
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())] if torch.cuda.is_available() else []
    present = [*gpus, *(["mps"] if torch.backends.mps.is_available() else []), "cpu"]
    wanted = {"auto": present[0], "cuda": "cuda:0"}.get(name.lower(), name.lower())
    if wanted in present:
        return torch.device(wanted)
    if re.fullmatch(r"cuda:\d+|mps", wanted):
        raise InputError(f"The device '{name}' is not available to this PyTorch. Available: {', '.join(present)}.")
    raise InputError(f"Unknown device '{name}'. Choose auto, cpu, cuda, cuda:N or mps.")
