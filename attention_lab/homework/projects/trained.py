"""The file in which a student keeps the model that they trained: its config, its tokenizer and its weights."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import safetensors.torch
import torch
from torch import nn

from attention_lab.model import Config, InputError, Tokenizer
from attention_lab.writing import write_file

from ..messages import message

VERSION = 1


def save(path: Path, model: nn.Module, config: Config, tokenizer: Tokenizer) -> None:
    """Write a safetensors file, so that opening a classmate's or a student's model runs no code."""
    tensors = {f"model.{name}": each.detach().cpu().contiguous().clone() for name, each in model.state_dict().items()}
    tensors["tokenizer"] = torch.tensor(list(tokenizer.to_bytes()), dtype=torch.uint8)
    notes = {"format_version": str(VERSION), "config": json.dumps(asdict(config))}
    write_file(path, safetensors.torch.save(tensors, notes))


def load(path: Path, kind: Callable[[Config], nn.Module]) -> tuple[nn.Module, Tokenizer]:
    """Build the student's class with the saved config, and return it with the saved weights, and the tokenizer."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            notes = file.metadata()
        if notes["format_version"] != str(VERSION):
            raise ValueError(f"format_version {notes['format_version']}")
        tensors, settings = safetensors.torch.load_file(path), json.loads(notes["config"])
        settings |= {name: tuple(each) for name, each in settings.items() if isinstance(each, list)}
        config = Config(**settings)
        tokenizer = Tokenizer(tensors.pop("tokenizer").numpy().tobytes())
    except (OSError, KeyError, TypeError, ValueError, RuntimeError, safetensors.SafetensorError) as error:
        raise InputError(message("cannot_load", path=path.name, reason=error)) from error
    model = kind(config)
    try:
        model.load_state_dict({name.removeprefix("model."): each for name, each in tensors.items()})
    except RuntimeError as error:
        raise InputError(message("trained_outdated", path=path.name)) from error
    return model.eval(), tokenizer
