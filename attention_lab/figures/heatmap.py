"""The heatmap that every matrix is drawn with."""

import plotly.graph_objects as go


def heatmap() -> go.Figure:
    """Return three empty traces: the values, the stripes of blocked cells, and the dots of partly blocked ones.

    Cells sit at integer coordinates and get their labels through `ticktext`. As category labels,
    Plotly would merge two "the" rows and turn "2020" into a number line.
    """
    axis = {
        "type": "linear",
        "showgrid": False,
        "zeroline": False,
        "ticks": "",
        "fixedrange": True,
        "ticklabeloverflow": "allow",
        "ticklabelstandoff": 3,
    }
    values = go.Heatmap(
        hovertemplate="%{customdata}<extra></extra>",
        hoverongaps=True,
        colorbar={"thickness": 10, "outlinewidth": 0, "xpad": 8, "ypad": 0, "x": 1, "tickfont": {"size": 12}},
        # Otherwise Plotly measures each label, to see whether to hide it.
        colorbar_ticklabeloverflow="allow",
    )
    hatching = go.Scatter(
        mode="none",
        fill="toself",
        fillpattern={"shape": "/", "size": 7, "solidity": 0.22, "bgcolor": "rgba(128,128,128,0.16)", "fgopacity": 0.8},
        hoverinfo="skip",
    )
    dots = go.Scatter(hatching, fillpattern={"shape": ".", "size": 7, "solidity": 0.08, "bgcolor": "rgba(0,0,0,0)"})
    layout = go.Layout(
        xaxis={**axis, "side": "top"},
        yaxis={**axis, "tickangle": 0},
        margin={"autoexpand": False},
        dragmode=False,
        showlegend=False,
        template="none",
    )
    return go.Figure([values, hatching, dots], layout)
