"""Figures, and what the browser needs before it can draw anything."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

import plotly.graph_objects as go
from typing_extensions import TypedDict

from attention_lab.figures.heatmap import heatmap
from attention_lab.figures.theme import PALETTES, Palette, theme
from attention_lab.runs.run import SIDES

from .axes import AxisSides, sides_of
from .packing import FieldsOf, Payload


class Figure(TypedDict):
    data: list[dict[str, Any]]
    layout: dict[str, Any]


@dataclass(frozen=True)
class Theme(Palette):
    template: dict[str, Any]


class DrawingSettings(TypedDict):
    themes: dict[str, Annotated[Payload, FieldsOf(Theme)]]
    heatmap: Figure
    sides: dict[str, AxisSides]


def pack_figure(figure: go.Figure) -> Figure:
    """Return the figure without its template, which the browser supplies."""
    described = figure.to_dict()
    described["layout"].pop("template", None)
    return {"data": described["data"], "layout": described["layout"]}


@cache
def drawing_settings() -> DrawingSettings:
    return {
        "themes": {name: theme(name) for name in PALETTES},
        "heatmap": pack_figure(heatmap()),
        "sides": {kind: sides_of(kind) for kind in SIDES},
    }
