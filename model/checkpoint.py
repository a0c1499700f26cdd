"""A trained model as a folder: config.json, model.safetensors and tokenizer.model."""

import hashlib
import json
import os
import shutil
import uuid
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import safetensors
import safetensors.torch
import torch

from .config import Config
from .errors import InputError
from .tokenizer import Tokenizer
from .transformer import Classifier, Transformer, Translator, build

FORMAT_VERSION = 1
CONFIG, WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.model"
BUNDLED = Path(__file__).parents[1] / "checkpoints"


class CheckpointError(InputError):
    """A checkpoint that cannot be used. The message names the file."""


def write_atomically(path: Path, content: bytes, overwrite: bool = True) -> None:
    """Write beside the file and then rename, so that a crash or a full disk leaves the old file as it was."""
    path = path.resolve()
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("xb") as file:
            with suppress(OSError):  # There is no old file, or the disk has no permissions.
                shutil.copymode(path, partial)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if not overwrite:
            path.touch(exist_ok=False)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def save_checkpoint(folder: Path, model: Transformer, tokenizer: Tokenizer) -> None:
    """Save a model in half precision, with a note of the tokenizer and sizes that its weights belong to."""
    folder.mkdir(parents=True, exist_ok=True)
    weights = {name: tensor.detach().cpu().half().contiguous() for name, tensor in model.state_dict().items()}
    config = {"format_version": FORMAT_VERSION, **asdict(model.config)}
    write_atomically(folder / WEIGHTS, safetensors.torch.save(weights, _fingerprint(model.config, tokenizer)))
    write_atomically(folder / TOKENIZER, tokenizer.to_bytes())
    write_atomically(folder / CONFIG, (json.dumps(config, indent=2) + "\n").encode())


def load_checkpoint(folder: Path, device: torch.device) -> tuple[Translator | Classifier, Tokenizer]:
    """Return the model, in float32 and with dropout off, and its tokenizer."""
    for name in (CONFIG, WEIGHTS, TOKENIZER):
        if not (folder / name).is_file():
            raise CheckpointError(f"{folder / name} is missing.")
    config = read_config(folder)
    tokenizer = _read_tokenizer(folder / TOKENIZER)
    weights, trained_with = _read_weights(folder / WEIGHTS)

    given = _fingerprint(config, tokenizer)
    if given["tokenizer_sha256"] != trained_with.get("tokenizer_sha256"):
        raise CheckpointError(f"{folder / TOKENIZER} is not the tokenizer that {folder / WEIGHTS} was trained with.")
    mismatch = f"{folder / CONFIG} does not match {folder / WEIGHTS}"
    for name, value in given.items():
        if value != trained_with.get(name):
            raise CheckpointError(f"{mismatch}: {name} is {value}, but the weights have {trained_with.get(name)}.")
    model = build(config)
    try:
        model.load_state_dict(weights)
    except RuntimeError as error:
        raise CheckpointError(f"{mismatch}: {str(error).splitlines()[1].strip()[:200]}") from error
    return model.to(device).eval(), tokenizer


def _fingerprint(config: Config, tokenizer: Tokenizer) -> dict[str, str]:
    """Return what the weights must be loaded with. By shapes alone, another tokenizer or head count would fit."""
    sizes = ("vocab_size", "d_model", "n_heads", "d_ff", "encoder_layers", "decoder_layers")
    return {
        "tokenizer_sha256": hashlib.sha256(tokenizer.to_bytes()).hexdigest(),
        **{name: str(getattr(config, name)) for name in sizes},
    }


def read_config(folder: Path) -> Config:
    path = folder / CONFIG
    try:
        fields = dict(json.loads(path.read_bytes()))
        version = fields.pop("format_version", None)
        if version != FORMAT_VERSION:
            raise ValueError(f"its format_version is {version}, and this Attention Lab reads {FORMAT_VERSION}")
        fields |= {name: tuple(value) for name, value in fields.items() if isinstance(value, list)}
        return Config(**fields)
    except (OSError, ValueError, TypeError) as error:
        raise CheckpointError(f"{path} cannot be read: {error}") from error


def _read_tokenizer(path: Path) -> Tokenizer:
    try:
        return Tokenizer(path.read_bytes())
    except (OSError, RuntimeError, ValueError) as error:
        raise CheckpointError(f"{path} is truncated or is not a SentencePiece model.") from error


def _read_weights(path: Path) -> tuple[dict[str, torch.Tensor], dict[str, str]]:
    try:
        with safetensors.safe_open(path, framework="pt") as file:
            weights, metadata = {name: file.get_tensor(name) for name in file.keys()}, file.metadata()  # noqa: SIM118
    except (OSError, safetensors.SafetensorError) as error:
        raise CheckpointError(f"{path} is truncated or is not a safetensors file ({error}).") from error
    if not all(tensor.isfinite().all() for tensor in weights.values()):
        raise CheckpointError(f"{path} holds weights that are NaN or infinite.")
    return weights, metadata or {}
