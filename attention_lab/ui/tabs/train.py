"""The Train tab.

A live run takes its next few steps only when its browser asks for them, so closing the page ends it.
"""

import math
import secrets
from typing import Annotated, ClassVar, Literal, NotRequired, cast

from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from attention_lab.bounds import one_of
from attention_lab.figures.curves import Series, curves
from attention_lab.figures.losses import loss_curves
from attention_lab.locales import say
from attention_lab.model import CheckpointError, InputError
from attention_lab.payloads.drawing import Figure, pack_figure
from attention_lab.payloads.outcome import HeadPlace, Tokens
from attention_lab.payloads.packing import PackedFlags, PackedHalves
from attention_lab.runs.intervention import Kind
from attention_lab.training.replay import read_replay
from attention_lab.training.toy.learning import EXAMPLE, RECIPE, ToyRun
from attention_lab.training.toy.recording import described, read_recording
from attention_lab.training.toy.tasks import read_digits
from attention_lab.training.toy.variants import HEALTHY, VARIANTS
from attention_lab.ui.scene import FileRequest, Index, Name, Request
from attention_lab.ui.serving.host import Host

from .anatomy.blocks import Excerpt, excerpt

TaskName = Literal["copy", "reverse", "sort"]
VariantName = Annotated[Name, AfterValidator(lambda name: one_of("variant", name, [HEALTHY, *VARIANTS]))]


class Recorded(FileRequest):
    task: TaskName = "reverse"
    variant: VariantName = HEALTHY


TypedDigits = Annotated[str, Field(max_length=100)]


class Start(Recorded):
    lane: ClassVar[str] = "training"
    key: Name = ""
    seed: Index = 0
    digits: TypedDigits | None = None


class FramesRequest(Request):
    """Asks for frames `first` to `last` of a live run, on those digits. Asking again changes nothing."""

    lane: ClassVar[str] = "training"
    id: Name
    digits: TypedDigits | None = None
    first: Index = 0
    last: Index = 0


class ReplayRequest(FileRequest):
    of: Name


class Bug(TypedDict):
    place: HeadPlace
    changed: Excerpt
    original: Excerpt


class Toys(TypedDict):
    bugs: dict[str, Bug]
    steps: int
    figures: dict[str, Figure]


class ToyFrame(TypedDict):
    step: int
    loss: float
    accuracy: float
    output: list[str]
    weights: dict[str, PackedHalves]


class Toy(TypedDict):
    format_version: NotRequired[int]
    finished: bool
    source: list[str]
    target: list[str]
    answer: list[str]
    masks: dict[str, PackedFlags]
    frames: list[ToyFrame]


class LiveToy(Toy):
    id: str


class ReplaySentence(TypedDict):
    source: str
    answer: str
    tokens: Tokens


class ReplayLook(TypedDict):
    output: str
    weights: dict[str, PackedHalves]


class ReplayFrame(TypedDict):
    step: int
    probes: list[ReplayLook]


class Replay(TypedDict):
    probes: list[ReplaySentence]
    frames: list[ReplayFrame]
    figure: Figure
    guessing: bool
    """Whether the run began with a model that could only guess, and not with one that had been trained."""


def toys(host: Host, request: Recorded) -> Toys:
    """Return the bugs with their code, and the empty figures that the browser fills as a run goes."""
    bugs: dict[str, Bug] = {
        name: {
            "place": {"kind": cast(Kind, variant.kind), "layer": int(variant.kind != "encoder"), "head": None},
            "changed": excerpt(variant.changed, ("# wrong", "# differs")),
            "original": excerpt(variant.original, variant.marks),
        }
        for name, variant in VARIANTS.items()
    }
    empty = [Series("", range(RECIPE.steps), [])] * 2
    figures = {
        "loss": curves(empty, say("loss.x"), say("toy.loss"), log_y=True, marks=[(0, "")]),
        "accuracy": curves(empty, say("loss.x"), say("toy.accuracy.y"), y_range=(-3, 103), marks=[(0, "")]),
    }
    return {"bugs": bugs, "steps": RECIPE.steps, "figures": {name: pack_figure(each) for name, each in figures.items()}}


def recorded_toy(host: Host, request: Recorded) -> Toy:
    return cast(Toy, read_recording(request.task, request.variant))


def start_toy(host: Host, request: Start) -> LiveToy:
    if not host.access.may_train(request.key):
        raise InputError(say("error.host_only"))
    id = secrets.token_urlsafe(16)
    host.toys.keep(id, ToyRun(request.task, request.variant, request.seed))
    return toy_frames(host, FramesRequest(id=id, digits=request.digits))


def toy_frames(host: Host, request: FramesRequest) -> LiveToy:
    """Return those frames of a live run. If `last` is the next frame, train on until it is there."""
    if not (run := host.toys.find(request.id)):
        raise InputError(say("error.toy_gone"))
    run.example = EXAMPLE if request.digits is None else read_digits(request.digits)
    if request.last == len(run.frames) and not run.finished:
        run.advance()
    if not request.first <= request.last < len(run.frames):
        raise InputError(say("error.request"))
    toy = cast(Toy, described(run, run.frames[request.first : request.last + 1]))
    return {**toy, "id": request.id, "finished": run.finished and request.last == len(run.frames) - 1}


def replay(host: Host, request: ReplayRequest) -> Replay:
    try:
        found = read_replay(host.models.folders[request.of])
        config = host.textbook_model(request.of).config
        blind_loss = math.log(len(config.labels) or config.vocab_size)
        return {
            "probes": found["probes"],
            "frames": found["frames"],
            "figure": pack_figure(loss_curves(found)),
            "guessing": all(first["loss"] > 0.9 * blind_loss for first in found["training"][:1]),
        }
    except (CheckpointError, KeyError) as error:
        # Its own message has a path on the host in it.
        raise InputError(say("error.no_replay", name=request.of)) from error
