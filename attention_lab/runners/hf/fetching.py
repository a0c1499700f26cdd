"""From a Hugging Face name to a folder on this machine."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tqdm import tqdm

from attention_lab.locales import say
from attention_lab.model import InputError

Report = Callable[[int, int], None]
"""Takes the bytes downloaded so far, and the bytes in all."""

FILES = ["*.json", "*.txt", "*.model", "model.safetensors", "model-*.safetensors"]


def fetch(name: str, report: Report | None = None) -> Path:
    """A complete copy in the cache is used without asking the network. With no `report`, bars go to stderr."""
    from huggingface_hub import errors, hf_hub_download, snapshot_download

    try:
        if _has_weights(folder := Path(snapshot_download(name, **_wanted(), local_files_only=True))):
            return folder
    except (errors.LocalEntryNotFoundError, errors.HFValidationError):
        pass
    try:
        # On its own first: for a whole snapshot, the hub's client takes a refusal for a lack of network.
        hf_hub_download(name, "config.json")
        folder = Path(snapshot_download(name, **_wanted(), tqdm_class=report and _reporting(report)))
    except errors.GatedRepoError as error:
        raise InputError(say("hf.gated", name=name)) from error
    except (errors.HFValidationError, OSError, errors.EntryNotFoundError) as error:
        raise InputError(_explain(name, error)) from error
    if not _has_weights(folder):
        raise InputError(say("hf.no_safetensors", name=name))
    return folder


def _wanted() -> dict[str, Any]:
    return {"allow_patterns": FILES, "ignore_patterns": ["*/*"]}


def _has_weights(folder: Path) -> bool:
    shards = list(folder.glob("model-*-of-*.safetensors"))
    whole = bool(shards) and len(shards) == int(shards[0].stem.rpartition("-")[2])
    return (folder / "config.json").exists() and (whole or (folder / "model.safetensors").exists())


def _explain(name: str, error: Exception) -> str:
    response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
    if not isinstance(error, OSError) or getattr(response, "status_code", None) in (401, 403, 404):
        return say("error.no_model", name=name)
    return say("hf.cannot_save", name=name, reason=error.strerror) if error.errno else say("hf.no_network", name=name)


def _reporting(report: Report) -> Any:
    class Reporting(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            if self.unit == "B" and self.total:
                report(int(self.n), int(self.total))

    return Reporting
