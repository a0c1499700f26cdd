"""The colours of every figure.

Both scales change steadily in lightness and pair only blue with orange, so they read the same with any
kind of colour blindness. In both themes a weight of 0 is close to the background.
"""

import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

PLOTLY = Path(__file__).parents[1] / "ui" / "vendor" / "plotly.min.js"
"""It draws only the traces that scripts/plotly-entry.cjs names."""
TOKENS = (Path(__file__).parents[1] / "ui" / "static" / "shell" / "tokens.css").read_text(encoding="utf-8")
"""The page's font and colours, which the figures share."""
FONT = re.findall(r"--sans: (.+);", TOKENS)[0]


@dataclass(frozen=True)
class Palette:
    ink: str
    faint: str
    rule: str
    card: str
    query: str
    key: str
    value: str
    sequential: tuple[str, ...]
    diverging: tuple[str, ...]
    """From the most negative to the most positive."""
    series: tuple[str, ...]


def tokens_of(selector: str) -> dict[str, str]:
    """Return the colours that one rule of tokens.css sets, by name."""
    rule = TOKENS.partition(f"\n{selector} {{")[2].partition("}")[0]
    return dict(re.findall(r"--([\w-]+): (#\w{6});", rule))


def _palette(
    selector: str, sequential: tuple[str, ...], diverging: tuple[str, ...], series: tuple[str, ...]
) -> Palette:
    tokens = tokens_of(selector)
    shared = {name: tokens[name] for name in ("ink", "faint", "rule", "card", "query", "key", "value")}
    return Palette(**shared, sequential=sequential, diverging=diverging, series=series)


PALETTES = {
    "light": _palette(
        "body",
        sequential=("#f2f5fc", "#b3c9f0", "#6894df", "#2c52bb", "#131d5e"),
        diverging=("#8a3200", "#ee9a4d", "#f5f4f2", "#6894df", "#1a2f87"),
        series=("#2c52bb", "#c85400", "#00866b", "#a8438a", "#5b6275", "#8a7400"),
    ),
    "dark": _palette(
        "body.dark",
        sequential=("#111626", "#253f85", "#3b7bd0", "#86c6f0", "#f2fbff"),
        diverging=("#ffd0a1", "#c96a1b", "#141824", "#3b7bd0", "#c4e6ff"),
        series=("#7fb0ff", "#ffa257", "#3fd0ac", "#f094d0", "#b8bfd2", "#e6d25c"),
    ),
}


def theme(name: str) -> dict[str, Any]:
    """Return the light or dark palette, with a Plotly template made from it."""
    palette = PALETTES[name]
    axis = {
        "gridcolor": palette.rule,
        "zerolinecolor": palette.rule,
        "title": {"font": {"color": palette.faint, "size": 13}},
    }
    layout = go.Layout(
        font={"family": FONT, "size": 13, "color": palette.ink},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
        colorway=palette.series,
        hoverlabel={"bgcolor": palette.ink, "bordercolor": palette.ink, "font": {"color": palette.card, "size": 13}},
        xaxis=axis,
        yaxis=axis,
        # A curve must show through a label that lies on it.
        annotationdefaults={"bgcolor": f"rgba{(*hex_to_rgb(palette.card), 0.55)}"},
        shapedefaults={"line": {"color": palette.faint}},
    )
    return {**asdict(palette), "template": {"layout": layout.to_plotly_json()}}


def standalone_html(figure: go.Figure) -> str:
    """Return the figure as a page that opens offline, in the light theme."""
    themed = go.Figure(figure).update_layout(template=theme("light")["template"])
    return str(themed.to_html(include_plotlyjs=True, config={"displaylogo": False, "showSendToCloud": False}))
