"""The loss through a training run."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from attention_lab.locales import say

from .curves import Series, curves

MOST_POINTS = 400


def loss_curves(replay: Mapping[str, Sequence[Mapping[str, float]]]) -> go.Figure:
    """Draw the training and validation loss, with a long run's steps averaged in groups."""
    series = []
    for name in ("training", "validation"):
        if points := [(each["step"], each["loss"]) for each in replay[name]]:
            groups = np.array_split(np.array(points), min(len(points), MOST_POINTS))
            steps, losses = np.array([group.mean(axis=0) for group in groups]).T.tolist()
            series.append(Series(say(f"loss.{name}"), steps, losses))
    return curves(series, say("loss.x"), say("loss.y"))
