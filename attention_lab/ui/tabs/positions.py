"""The Positions tab."""

import math

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from attention_lab.bounds import in_range
from attention_lab.experiments.schemes import cosines
from attention_lab.figures.curves import Series, curves
from attention_lab.locales import say
from attention_lab.model import positional_encoding
from attention_lab.payloads.drawing import Figure, pack_figure
from attention_lab.payloads.maps import HeadMap, Maps
from attention_lab.payloads.outcome import Outcome
from attention_lab.payloads.packing import PackedFloats, pack_floats
from attention_lab.payloads.view import View
from attention_lab.runs.run import Run
from attention_lab.ui.scene import Index, Request, Scene
from attention_lab.ui.serving.host import Host


class EncodingRequest(Request):
    length: int = Field(ge=2, le=1024)
    d_model: int = Field(ge=4, le=1024, multiple_of=2)
    base: float = Field(ge=2, le=1e6)
    dimensions: list[Index] = Field(max_length=6)


class OrderScene(Scene):
    other: str


class Encoding(TypedDict):
    table: PackedFloats
    similarity: PackedFloats
    curves: Figure


class OneOrder(TypedDict):
    outcome: Outcome
    before: HeadMap
    after: HeadMap


class OrderGap(TypedDict):
    before: float
    after: float


class TwoOrders(TypedDict):
    sentences: list[OneOrder]
    gap: OrderGap | None


def encoding(host: Host, request: EncodingRequest) -> Encoding:
    table = positional_encoding(request.length, request.d_model, request.base).numpy()
    series = []
    for dimension in request.dimensions:
        in_range("dimension", dimension, 0, request.d_model - 1)
        wavelength = 2 * math.pi * request.base ** (dimension // 2 * 2 / request.d_model)
        name = say(
            f"positions.curve.{'cos' if dimension % 2 else 'sin'}", dimension=dimension, wavelength=f"{wavelength:,.1f}"
        )
        series.append(Series(name, range(request.length), table[:, dimension].tolist()))
    return {
        "table": pack_floats(table),
        "similarity": pack_floats(cosines(table)),
        "curves": pack_figure(curves(series, say("axis.position"), say("value.value"), y_range=(-1.08, 1.08))),
    }


def two_orders(host: Host, scene: OrderScene) -> TwoOrders:
    """Run both sentences with their positions, and again under the edits of the scene."""
    host.textbook_model(scene.model)
    scenes = [scene, scene.but(text=scene.other)]
    runs = [host.run(each, details=True) for each in scenes]
    unedited = [run.before or run for run in runs]
    same_tokens = sorted(runs[0].source.ids) == sorted(runs[1].source.ids)
    return {
        "sentences": [
            {
                "outcome": host.outcome(each, run),
                "before": Maps(before, scene.kind, View()).packed_head(scene.layer, scene.head),
                "after": Maps(run, scene.kind, View()).packed_head(scene.layer, scene.head),
            }
            for each, run, before in zip(scenes, runs, unedited, strict=True)
        ],
        "gap": {"before": _gap(*unedited), "after": _gap(*runs)} if same_tokens else None,
    }


def _gap(first: Run, second: Run) -> float:
    """Return the largest difference between the encoder's outputs for the same token in the two orders."""

    def by_token(run: Run) -> np.ndarray:
        output = run.tensors["encoder", len(run.attention["encoder"].weights) - 1, "feed_norm"][0]
        return output[np.argsort(run.source.ids, kind="stable")]

    return float(np.abs(by_token(first) - by_token(second)).max())
