"""One head of a Run as a Plotly figure, for notebooks and papers."""

import numpy as np
import plotly.graph_objects as go

from attention_lab.figures.heatmap import heatmap
from attention_lab.figures.theme import PALETTES, theme
from attention_lab.locales import say
from attention_lab.payloads.maps import Maps
from attention_lab.payloads.view import View
from attention_lab.runs.attention import Flags
from attention_lab.runs.run import SIDES, Run

MOST_KEYS_ON_UNIT_SCALE = 64
"""Shared among more keys, weights are too small to see on a scale that goes to 1."""
MOST_LABELS = 64
MOST_PRINTED = 16
"""Up to this many rows and columns, each cell has room for its number."""


def figure(run: Run, kind: str, layer: int, head: int | None = None, *, words: bool = False) -> go.Figure:
    """Return one head's weights as the page draws them. No `head` is the mean, and `words` joins tokens."""
    maps, palette = Maps(run, kind, View(words=words)), PALETTES["light"]
    weights, allowed = maps.head(layer, head)[:2]
    rows, columns = ([_as_text(group.label) for group in groups] for groups in (maps.queries, maps.keys))
    longest = max(weights.shape)
    drawn = heatmap()
    cells, stripes, _ = drawn.data
    cells.update(
        z=np.where(allowed, weights, np.nan),
        zmin=0,
        zmax=1 if len(columns) <= MOST_KEYS_ON_UNIT_SCALE else float(weights.max()) or 1,
        colorscale=palette.sequential,
        hoverongaps=False,
        hovertemplate="%{y} → %{x}: %{z:.4f}<extra></extra>",
    )
    if longest <= MOST_PRINTED:
        printed = [[f"{each:.2f}".removeprefix("0") if each >= 0.05 else "" for each in row] for row in weights]
        cells.update(text=printed, texttemplate="%{text}", xgap=1, ygap=1)
    stripes.update(_outlines(~allowed), fillpattern_fgcolor=palette.faint)
    carried = "source" if SIDES[kind].queries == "source" else "predicted" if maps.shift else "read"
    place = say("place.head", kind=say(f"kind.{kind}"), layer=layer, head=say("mean") if head is None else head)
    return drawn.update_layout(
        template=theme("light")["template"],
        title={"text": place, "x": 0.5, "y": 0.01, "yanchor": "bottom"},
        paper_bgcolor=palette.card,
        width=260 + min(44 * len(columns), 900),
        height=180 + min(44 * len(rows), 900),
        margin={"autoexpand": True, "l": 20, "r": 20, "t": 20, "b": 40},
        xaxis=_axis(columns, say(f"axis.key.{SIDES[kind].keys}"), palette.key) | {"tickangle": -45},
        yaxis=_axis(rows, say(f"axis.query.{carried}"), palette.query) | {"range": [len(rows) - 0.5, -0.5]},
    )


def _as_text(label: str) -> str:
    """Escape what Plotly would read as a tag, a %{field} or a $formula$."""
    return label.translate({ord(character): f"&#{ord(character)};" for character in "&<>%$"})


def _axis(labels: list[str], title: str, colour: str) -> dict[str, object]:
    step = -(-len(labels) // MOST_LABELS)
    return {
        "title": {"text": title, "font": {"color": colour}},
        "tickvals": list(range(0, len(labels), step)),
        "ticktext": labels[::step],
        "range": [-0.5, len(labels) - 0.5],
        "automargin": True,
        "fixedrange": False,
    }


def _outlines(covered: Flags) -> dict[str, list[float | None]]:
    """Return the corners of one rectangle for each stretch of covered cells in a row."""
    edges = np.argwhere(np.diff(covered, prepend=False, append=False)) - 0.5
    x: list[float | None] = []
    y: list[float | None] = []
    for (top, left), (_, right) in edges.reshape(-1, 2, 2).tolist():
        x += [left, right, right, left, None]
        y += [top, top, top + 1, top + 1, None]
    return {"x": x, "y": y}
