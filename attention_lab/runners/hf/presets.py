"""What a preset can do, before it is loaded."""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

from attention_lab.runners.capabilities import Capabilities


def capabilities(preset: Mapping[str, Any]) -> Capabilities:
    """Return the record of the preset's `runner`, such as "gpt.Gpt". Its `can` adds what only loading would tell."""
    file, _, name = preset["runner"].partition(".")
    own = {field: tuple(it) if isinstance(it, list) else it for field, it in preset.get("can", {}).items()}
    can = getattr(import_module(f".{file}", __package__), name).can
    traced = dict.fromkeys(("states", "logit_lens", "patching", "attribution"), True)
    return replace(can, **traced | {"nearest_words": can.reads == "text"} | own)
