"""The Anatomy tab's experiments on why attention is built as it is."""

from dataclasses import asdict
from functools import cache
from subprocess import CalledProcessError
from typing import Annotated, ClassVar

from pydantic import Field
from typing_extensions import TypedDict

from attention_lab.experiments.by_hand import Worked, work_by_hand
from attention_lab.experiments.cost import cost_curve_apart, takeover
from attention_lab.experiments.scaling import KEYS, scaling_curve
from attention_lab.figures.curves import Series, curves
from attention_lab.locales import language, say
from attention_lab.payloads.drawing import Figure, pack_figure
from attention_lab.payloads.packing import FieldsOf, Payload
from attention_lab.payloads.view import Strict
from attention_lab.ui.refusals import Unavailable
from attention_lab.ui.scene import Request
from attention_lab.ui.serving.host import Host

Entry = Annotated[float, Field(ge=-99, le=99)]
Three = Field(min_length=3, max_length=3)


class HandRequest(Request):
    q: Annotated[list[Annotated[list[Entry], Field(min_length=4, max_length=4)]], Three]
    k: Annotated[list[Annotated[list[Entry], Field(min_length=4, max_length=4)]], Three]
    v: Annotated[list[Annotated[list[Entry], Field(min_length=2, max_length=2)]], Three]
    causal: bool = False


Point = Annotated[list[Annotated[float, Field(ge=-3, le=3)]], Field(min_length=2, max_length=2)]


class Arrows(Strict):
    """The tips of By hand's arrows, as a link keeps them. Those left out are where they start."""

    q: Point | None = None
    k: Annotated[list[Point], Three] | None = None
    v: Annotated[list[Point], Three] | None = None


class CostRequest(Request):
    lane: ClassVar[str] = "measuring"


class Scaling(TypedDict):
    keys: int
    figures: dict[str, Figure]


class MeasuredLayer(TypedDict):
    d_model: int
    heads: int
    device: str


class Costs(TypedDict):
    figures: dict[str, Figure]
    takeovers: dict[str, int | None]
    sizes: MeasuredLayer


def by_hand(host: Host, request: HandRequest) -> Annotated[Payload, FieldsOf(Worked)]:
    return asdict(work_by_hand(request.q, request.k, request.v, request.causal))


def scaling(host: Host, request: Request) -> Scaling:
    return _scaling(language())


@cache
def _scaling(language: str) -> Scaling:
    points = {"scaled": scaling_curve(scaled=True), "unscaled": scaling_curve(scaled=False)}
    figures = {
        measure: curves(
            [
                Series(say(f"scaling.{name}"), [p.d_k for p in each], [getattr(p, measure) for p in each])
                for name, each in points.items()
            ],
            say("scaling.x"),
            say(f"scaling.{measure}.y"),
            log_x=True,
            log_y=measure == "gradient",
            y_range=(0, 1.03) if measure == "peak" else None,
        )
        for measure in ("spread", "peak", "gradient")
    }
    return {"keys": KEYS, "figures": {measure: pack_figure(figure) for measure, figure in figures.items()}}


_measured = cache(cost_curve_apart)


def cost(host: Host, request: CostRequest) -> Costs:
    model = host.textbook_model(host.models.textbook_ids[0])
    try:
        points = _measured(model.config, model.device)
    except (CalledProcessError, MemoryError) as error:
        raise Unavailable(say("cost.failed")) from error
    lengths = [point.length for point in points]
    figures, takeovers = {}, {}
    for measure, unit in (("seconds", 1e-3), ("peak_bytes", 1e6)):
        costs = {part: [getattr(getattr(p, part), measure) / unit for p in points] for part in ("layer", "attention")}
        takeovers[measure] = at = takeover(lengths, costs["attention"], costs["layer"])
        series = [Series(say(f"cost.{part}"), lengths, values) for part, values in costs.items()]
        marks = [(at, say("cost.mark"))] if at else []
        figures[measure] = pack_figure(
            curves(series, say("cost.x"), say(f"cost.{measure}.y"), log_x=True, log_y=True, marks=marks)
        )
    sizes: MeasuredLayer = {"d_model": model.config.d_model, "heads": model.config.n_heads, "device": str(model.device)}
    return {"figures": figures, "takeovers": takeovers, "sizes": sizes}
