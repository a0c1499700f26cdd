"""Loads the models that a server offers, given the one that the host named at start-up."""

from pathlib import Path

from attention_lab.runners.base import BaseRunner
from attention_lab.runners.loading import BUNDLED_MODELS, load, locate
from attention_lab.runners.wrapped.model_file import ModelFile, names_a_file

from .models import PRESETS, YOURS, OfferedModels


def open_models(first: str | BaseRunner | None, device: str, presets: bool, most_bytes: float) -> OfferedModels:
    """Return the models, with `first` before the bundled ones."""
    models: dict[str, BaseRunner] = {}
    files: dict[str, ModelFile] = {}
    names = {name: name for name in BUNDLED_MODELS}
    if isinstance(first, BaseRunner):
        models[YOURS] = first
    elif first and names_a_file(first):
        files = {Path(first).name[-100:]: ModelFile(first)}
        models = {id: file.model for id, file in files.items()}
    elif first:
        names = {_id_of(first): first} | names
    models |= {id: load(name, device, accelerate=True) for id, name in names.items()}
    listed = {id: preset for id, preset in PRESETS.items() if presets and id not in models}
    offered = OfferedModels(models, listed, device, most_bytes)
    offered.folders = {id: locate(name) for id, name in names.items()}
    offered.files = files
    return offered


def _id_of(name: str) -> str:
    """Return the id that visitors know the model by. A folder's is its own name alone, so that they learn no path."""
    if name not in BUNDLED_MODELS and (folder := Path(name).expanduser()).is_dir():
        return f"{folder.resolve().name[:99]}/"
    return next((id for id, each in PRESETS.items() if each["name"] == name), name[-100:])
