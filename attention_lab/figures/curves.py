"""Line charts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import plotly.graph_objects as go

DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


@dataclass(frozen=True)
class Series:
    name: str
    x: Sequence[float]
    y: Sequence[float]


def curves(
    series: Sequence[Series],
    x_title: str,
    y_title: str,
    *,
    log_x: bool = False,
    log_y: bool = False,
    marks: Sequence[tuple[float, str]] = (),
    y_range: tuple[float, float] | None = None,
) -> go.Figure:
    """Draw each series with its own dash and colour. A mark is a labelled upright line at some x."""
    traces = [
        go.Scatter(
            name=each.name,
            x=list(each.x),
            y=list(each.y),
            mode="lines+markers" if len(each.x) <= 16 else "lines",
            line={"width": 2.5, "dash": DASHES[index % len(DASHES)]},
            hovertemplate="%{x:,.4~g}: %{y:,.4~g}<extra></extra>",
        )
        for index, each in enumerate(series)
    ]
    shapes = [
        go.layout.Shape(type="line", x0=x, x1=x, y0=0, y1=1, yref="paper", line={"width": 1.5, "dash": "dot"})
        for x, _ in marks
    ]
    # On a log axis Plotly places shapes by value, but annotations by logarithm.
    labels = [
        go.layout.Annotation(
            text=label,
            x=math.log10(x) if log_x else x,
            xanchor="right" if x > series[0].x[len(series[0].x) // 2] else "left",
            y=0.02 + 0.09 * index,
            yref="paper",
            yanchor="bottom",
            showarrow=False,
        )
        for index, (x, label) in enumerate(marks)
    ]
    axis = {"fixedrange": True, "automargin": True}
    layout = go.Layout(
        xaxis={**axis, "title": x_title, **({"type": "log", "tickvals": list(series[0].x)} if log_x else {})},
        yaxis={
            **axis,
            "title": y_title,
            "range": y_range,
            **({"type": "log", "dtick": 1, "exponentformat": "power"} if log_y else {}),
        },
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        margin={"l": 52, "r": 14, "t": 30, "b": 44},
        shapes=shapes,
        annotations=labels,
        showlegend=True,
        dragmode=False,
        template="none",
    )
    return go.Figure(traces, layout)
