"""`translate`, `classify` and `attention`, for gradio_client. They wait in the page's queue, and have its limits."""

import time
from collections.abc import Callable
from typing import Any

import gradio as gr
from pydantic import BaseModel, Field, StrictInt, StrictStr, ValidationError

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.payloads.packing import Payload
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runs.intervention import Kind
from attention_lab.runs.run import Run
from attention_lab.ui.scene import Index, Scene
from attention_lab.ui.serving.host import Handler, Host

MOST_CALL_BYTES = 300_000
"""Room for the longest text, with every character escaped."""
MOST_WEIGHTS = 512 * 512
CALLS_AT_ONCE, POLL_SECONDS = 8, 0.4


class _Call(BaseModel):
    data: list[StrictStr | StrictInt | None] = Field(max_length=5)
    fn_index: StrictInt = Field(ge=0, lt=3)


def is_plain_call(body: bytes) -> bool:
    """Whether every argument is a string or a number. Gradio would fetch and keep one that looks like a file."""
    try:
        _Call.model_validate_json(body)
    except ValidationError:
        return False
    return True


class WeightsScene(Scene):
    """A request of /attention. No layer or head means all of them, and no `kind` the model's last."""

    kind: Kind | None = None  # type: ignore[assignment]
    layer: Index | None = None  # type: ignore[assignment]


def _translates(can: Capabilities) -> bool:
    return can.job == "translate"


def _labels(can: Capabilities) -> bool:
    return can.classifies


def _run(host: Host, scene: Scene, fits: Callable[[Capabilities], bool] = bool) -> Run:
    can = host.model(scene.model).can
    if can.reads != "text" or not fits(can):
        raise InputError(say("endpoint.wrong_model", name=scene.model))
    return host.run(scene)


def _translation(host: Host, scene: Scene) -> Payload:
    return {"output": _run(host, scene, _translates).output}


def _probabilities(host: Host, scene: Scene) -> Payload:
    return dict(_run(host, scene, _labels).probabilities)


def _weights(host: Host, scene: WeightsScene) -> Payload:
    run = _run(host, scene)
    kind = scene.kind or list(run.attention)[-1]
    attention = run.pick(kind, layer=scene.layer, head=scene.head)
    weights = attention.weights[tuple(slice(None) if at is None else at for at in (scene.layer, scene.head))]
    if weights.size > MOST_WEIGHTS:
        raise InputError(say("endpoint.too_many", count=weights.size, limit=MOST_WEIGHTS))
    return {
        "output": run.output,
        "kind": kind,
        "queries": attention.query_tokens,
        "keys": attention.key_tokens,
        "weights": weights.tolist(),
        "notices": dict(run.notices),
    }


def add_endpoints(host: Host) -> None:
    """Add them to the Blocks that is being built."""

    def first_model(fits: Callable[[Capabilities], bool] = bool) -> str:
        return next(
            (id for id, each in host.models.resident.items() if each.can.reads == "text" and fits(each.can)), ""
        )

    def call(handler: Handler, **request: object) -> Any:
        while "loading" in (answer := host.answer(handler, request)):
            time.sleep(POLL_SECONDS)
        if "error" in answer:
            raise gr.Error(answer["error"], print_exception=False)
        return answer["data"]

    def translate(text: str, model: str | None = None) -> str:
        """The translation of the text."""
        return call(_translation, text=text, model=model or first_model(_translates))["output"]

    def classify(text: str, model: str | None = None) -> dict[str, float]:
        """The probability of each label."""
        return call(_probabilities, text=text, model=model or first_model(_labels))

    def attention(
        text: str, model: str | None = None, kind: str | None = None, layer: int | None = None, head: int | None = None
    ) -> dict[str, Any]:
        """The weights as [layer][head][query][key], less the axes that are given, with their tokens."""
        return call(_weights, text=text, model=model or first_model(), kind=kind, layer=layer, head=head)

    for endpoint in (translate, classify, attention):
        gr.api(endpoint, api_name=endpoint.__name__, concurrency_limit=CALLS_AT_ONCE, concurrency_id="endpoints")
