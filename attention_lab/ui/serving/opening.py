"""Loads the models that a server offers, given the one that the host named at start-up."""

from pathlib import Path

from attention_lab.runners.base import BaseRunner
from attention_lab.runners.loading import BUNDLED_MODELS, load, locate
from attention_lab.runners.wrapped.building import ModelFile, names_a_file

from .bundled import is_superseded
from .models import PRESETS, YOURS, OfferedModels


def open_models(
    first: str | BaseRunner | None, device: str, presets: bool, most_bytes: float
) -> tuple[OfferedModels, dict[str, Path]]:
    """Return the models, with `first` before the bundled ones, and the folders of those that have one."""
    models: dict[str, BaseRunner] = {}
    files: dict[str, ModelFile] = {}
    names = {name: name for name in BUNDLED_MODELS if not is_superseded(name)}
    if isinstance(first, BaseRunner):
        models[YOURS] = first
    elif first and names_a_file(first):
        files = {Path(first).name[-100:]: ModelFile(first)}
        models = {id: file.model for id, file in files.items()}
    elif first:
        names = {_id_of(first): first} | names
    models |= {id: load(name, device, accelerate=True) for id, name in names.items()}
    deferred = [name for name in BUNDLED_MODELS if name not in models]
    offered = {id: preset for id, preset in PRESETS.items() if presets and id not in models}
    folders = {id: locate(name) for id, name in (names | {name: name for name in deferred}).items()}
    return OfferedModels(models, offered, device, most_bytes, deferred, files), folders


def _id_of(name: str) -> str:
    """A folder's id is its own name alone, so that visitors learn no path."""
    if name not in BUNDLED_MODELS and (folder := Path(name).expanduser()).is_dir():
        return f"{folder.resolve().name[:99]}/"
    return next((id for id, each in PRESETS.items() if each["name"] == name), name[-100:])
