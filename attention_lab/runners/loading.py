"""From a name to a model that is ready to run."""

import json
import re
import sys
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from torch import nn

from attention_lab.locales import say
from attention_lab.model import BUNDLED, InputError, load_checkpoint, pick_device
from attention_lab.progress import Progress

from .base import BaseRunner
from .hf.fetching import fetch
from .hf.snapshots import check_files
from .own.codebook import read_codebook
from .own.limits import read_limits
from .own.painter import Painter
from .own.runner import Runner

if TYPE_CHECKING:
    from .hf.runner import HubRunner

BUNDLED_MODELS = ("translator-2", "translator", "classifier", "painter")
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


def load(
    name: str | PathLike[str] | nn.Module,
    device: str = "auto",
    report: Progress | None = None,
    accelerate: bool = False,
    *,
    tokenizer: Any = None,
) -> BaseRunner:
    """Open a bundled model, a folder, a Hugging Face name, or a Hugging Face model that is already in memory.

    For a folder named "translator", write "./translator". `report(done, total)` follows a download, in bytes.
    `accelerate` is quicker, and takes more memory. `tokenizer` is for a model in memory.
    """
    named = isinstance(name, str | PathLike)
    if named and tokenizer is not None:
        raise InputError(say("hf.needless_tokenizer", name=name))
    # The user may have set another default device for their own tensors.
    with torch.device("cpu"):
        runner = _open(name, device, report, accelerate) if named else _adopt(name, tokenizer, device)
    runner.shared = not named
    if accelerate:
        runner.keep_answers()
    return runner


def _open(name: Any, device: str, report: Progress | None, accelerate: bool) -> BaseRunner:
    chosen, folder = pick_device(device), locate(name, report)
    if is_hub_folder(folder):
        from .hf.loading import load_hub_model

        return load_hub_model(folder, str(name), chosen)
    if codebook := read_codebook(folder):
        return Painter(*load_checkpoint(folder, chosen), codebook, read_limits(folder), accelerate)
    return Runner(*load_checkpoint(folder, chosen), accelerate, read_limits(folder))


def _adopt(model: Any, tokenizer: Any, device: str) -> "HubRunner":
    """Open a Hugging Face model that is in memory. With "auto", it stays on the device that it is on."""
    if type(model).__name__ == "OptimizedModule":
        # torch.compile has put the model inside a module of its own.
        (model,) = model.children()
    # Whoever holds such a model has imported transformers, and nobody else should wait for that.
    if "transformers" not in sys.modules or not isinstance(model, sys.modules["transformers"].PreTrainedModel):
        key = "hf.use_wrap" if isinstance(model, nn.Module) else "hf.not_a_model"
        raise InputError(say(key, type=type(model).__name__))
    from .hf.in_memory import adopt

    return adopt(model, tokenizer, None if device == "auto" else pick_device(device))


def locate(name: str | PathLike[str], report: Progress | None = None) -> Path:
    if name in BUNDLED_MODELS:
        return BUNDLED / name
    if (folder := Path(name).expanduser()).is_dir():
        check_files([path.name for path in folder.glob("*")], name)
        return folder
    # "runs/typo" under a folder that exists was meant as a path, and is nothing to tell the network about.
    if not (isinstance(name, str) and _HUB_NAME.fullmatch(name)) or Path(folder.parts[0]).exists():
        raise InputError(say("error.no_model", name=name))
    return fetch(name, report)


def is_hub_folder(folder: Path) -> bool:
    """Whether it is a Hugging Face model's. An unreadable config counts as ours, whose loader names the fault."""
    try:
        return "model_type" in json.loads((folder / "config.json").read_bytes())
    except (OSError, ValueError, TypeError):
        return False
