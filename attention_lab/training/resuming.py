"""What a stopped run needs to go on exactly: its weights, optimisers and random state, and the same request."""

import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch.optim import Optimizer

from attention_lab.locales import say
from attention_lab.model import CheckpointError, InputError
from attention_lab.versions import of_version, read_versioned

from .folder import CONFIG, RUN, STATE, holds_work
from .learners.learner import Learner
from .settings import flag

STATE_VERSION = RUN_VERSION = 1
MAY_CHANGE = ("steps", "epochs", "save_every", "precision")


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
    # Not straight to the file: torch would report a full disk as a RuntimeError with no cause.
    torch.save(state, written := io.BytesIO())
    path.write_bytes(written.getbuffer())


def restore_state(path: Path, learner: Learner, optimisers: Sequence[Optimizer]) -> int:
    """Load the state into the learner and the optimisers, and return the number of steps that it has done."""
    try:
        state = dict(torch.load(path, map_location="cpu", weights_only=True))
    except Exception as error:  # What a damaged pickle raises depends on where the damage is.
        raise CheckpointError(say("state.truncated", path=path)) from error
    of_version(state, STATE_VERSION, path)
    learner.require_same(path)
    try:
        learner.model.load_state_dict(state["model"])
        for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        torch.set_rng_state(state["rng"])
        if (on_device := state.get(f"{learner.device.type}_rng")) is not None:
            torch.get_device_module(learner.device).set_rng_state(on_device, learner.device)
        return int(state["step"])
    except (KeyError, RuntimeError, TypeError, ValueError) as error:
        raise CheckpointError(say("state.incomplete", path=path)) from error


def earlier_run(folder: Path, resume: bool) -> dict[str, Any]:
    """Return the run.json of the run to resume, or nothing for a folder with no work in it. Refuse any other."""
    if not holds_work(folder):
        return {}
    if not (folder / RUN).exists():
        raise InputError(say("train.taken", folder=folder))
    if not resume:
        raise InputError(say("train.earlier_run", folder=folder))
    earlier = read_versioned(folder / RUN, RUN_VERSION)
    if earlier.get("saved") and (folder / CONFIG).exists() and not (folder / STATE).exists():
        raise InputError(say("train.no_state", path=folder / STATE))
    return earlier


def require_same_request(folder: Path, earlier: dict[str, Any], request: dict[str, Any]) -> None:
    """Refuse to resume with other data or other settings. `request` has the same keys as run.json."""
    if earlier.get("data") != request["data"]:
        raise InputError(say("train.other_data", folder=folder))
    for name, now in json.loads(json.dumps(request)).items():
        was = earlier.get(name)
        # A run that recorded no languages may now find them in its files' names.
        if was != now and name not in MAY_CHANGE and (was or name != "languages"):
            shown = say("train.unset") if was is None else " ".join(was) if isinstance(was, list) else was
            raise InputError(say("train.other_settings", folder=folder, flag=flag(name), before=shown))
