"""What the browser needs before it can draw anything."""

from functools import cache

from attention_lab.figures.heatmap import heatmap
from attention_lab.figures.theme import PALETTES, as_json, theme

from .packing import Payload


@cache
def drawing_settings() -> Payload:
    return {"themes": {name: theme(name) for name in PALETTES}, "heatmap": as_json(heatmap())}
