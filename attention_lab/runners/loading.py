"""From a name to a model that is ready to run."""

from os import PathLike
from pathlib import Path

from attention_lab.locales import say
from attention_lab.model import BUNDLED, InputError, load_checkpoint, pick_device

from .runner import Runner

BUNDLED_MODELS = ("translator", "classifier")


def load(name: str | PathLike[str], device: str = "auto") -> Runner:
    """ "translator", "classifier", or a checkpoint folder. For a folder of one of those names, write "./translator"."""
    chosen = pick_device(device)
    return Runner(*load_checkpoint(locate(name), chosen))


def locate(name: str | PathLike[str]) -> Path:
    folder = BUNDLED / name if name in BUNDLED_MODELS else Path(name).expanduser()
    if name not in BUNDLED_MODELS and not folder.is_dir():
        raise InputError(say("error.no_model", name=name))
    return folder
