"""All that a stopped run needs to go on exactly: float32 weights, the optimisers and the random state."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch.optim import Optimizer

from attention_lab.locales import say
from attention_lab.model import CheckpointError
from attention_lab.versions import of_version

from .learners.learner import Learner

STATE_VERSION = 1


def save_state(path: Path, step: int, learner: Learner, optimisers: Sequence[Optimizer]) -> None:
    device = learner.device
    state = {
        "format_version": STATE_VERSION,
        "step": step,
        "model": learner.model.state_dict(),
        "optimisers": [optimiser.state_dict() for optimiser in optimisers],
        "rng": torch.get_rng_state(),
    }
    if device.type != "cpu":
        state[f"{device.type}_rng"] = torch.get_device_module(device).get_rng_state(device)
    written = io.BytesIO()
    torch.save(state, written)
    # Not straight to the file: torch would report a full disk as a RuntimeError with no cause.
    path.write_bytes(written.getvalue())


def restore_state(path: Path, learner: Learner, optimisers: Sequence[Optimizer]) -> int:
    """Load the state into the learner and the optimisers. Return the steps that it has done: 0 if there is no file."""
    if not path.exists():
        return 0
    state, device = read_state(path), learner.device
    learner.require_same(path)
    try:
        learner.model.load_state_dict(state["model"])
        for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        torch.set_rng_state(state["rng"])
        if (on_device := state.get(f"{device.type}_rng")) is not None:
            torch.get_device_module(device).set_rng_state(on_device, device)
        return int(state["step"])
    except (KeyError, RuntimeError, TypeError, ValueError) as error:
        raise CheckpointError(say("state.incomplete", path=path)) from error


def read_state(path: Path) -> dict[str, Any]:
    try:
        state = dict(torch.load(path, map_location="cpu", weights_only=True))
    except Exception as error:  # What a damaged pickle raises depends on where the damage is.
        raise CheckpointError(say("state.truncated", path=path)) from error
    return of_version(state, STATE_VERSION, path)
