"""What the browser fetches once: words, models, examples, lessons, themes and the empty heatmap."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Any

from starlette.requests import Request
from typing_extensions import TypedDict

from attention_lab.lessons.reading import LessonSummary
from attention_lab.locales import language, languages, messages, page_messages, say
from attention_lab.payloads.drawing import DrawingSettings, drawing_settings
from attention_lab.payloads.packing import FieldsOf, Payload
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runners.hf.fetching import is_downloaded
from attention_lab.runners.hf.presets import capabilities
from attention_lab.runners.loading import BUNDLED_MODELS
from attention_lab.runners.samples import SAMPLES
from attention_lab.training.replay import REPLAY
from attention_lab.ui.serving.addresses import is_loopback
from attention_lab.ui.serving.examples import Examples, built_in_examples, own_examples, stored_examples
from attention_lab.ui.serving.host import Host
from attention_lab.ui.serving.models import YOURS, OfferedModels
from attention_lab.ui.serving.pictures import MOST_UPLOAD_BYTES

LayersAndHeads = Mapping[str, tuple[int, int]]

GROUPS = ("translate", "classify", "fill", "write", "see", "paint", "read")
"""The order of the list of models. A model's group is its job, or "see" if it reads pictures."""


class PageWords(TypedDict):
    language: str
    languages: dict[str, str]
    messages: dict[str, str]


class ModelDescription(TypedDict):
    can: Annotated[Payload, FieldsOf(Capabilities)]
    layers: dict[str, int]
    heads: dict[str, int]


class OfferedModel(ModelDescription):
    """A preset has a `family`, and its `layers` and `heads` are empty until its first answer."""

    id: str
    name: str
    listed: bool
    """Whether the picker has it. Links and lessons may open the others."""
    group: str
    """One of GROUPS. Its words are "group." and this."""
    family: str | None
    megabytes: int | None
    """The size of its download, if it has one and that is known."""
    downloaded: bool
    """Whether its weights are on the server already."""
    examples: Examples
    builds: int | None
    """How many models its file has given so far. None unless it is built again when a file is saved."""


class ExampleEdits(TypedDict):
    edits: list[dict[str, Any]]
    conversations: list[str]
    """Texts with a question, for a chat model."""


class PageSettings(PageWords, DrawingSettings):
    models: list[OfferedModel]
    examples: ExampleEdits
    samples: list[str]
    upload_bytes: int
    replays: list[str]
    lessons: list[LessonSummary]
    may_train: bool
    join_address: str | None
    """Where others reach the server, for a page that was opened as localhost."""
    join_password: str | None
    """The password that the server made, if this visitor's classmates need it."""


def describe_model(can: Capabilities, sizes: LayersAndHeads) -> ModelDescription:
    return {
        "can": asdict(can),
        "layers": {kind: layers for kind, (layers, _) in sizes.items()},
        "heads": {kind: heads for kind, (_, heads) in sizes.items()},
    }


def words() -> PageWords:
    names = {code: messages(code)["language.name"] for code in languages()}
    return {"language": language(), "languages": names, "messages": page_messages(language())}


def _name(id: str) -> str:
    return say("offer.yours") if id == YOURS else messages(language()).get(f"preset.{id}", id)


def _offer(id: str, can: Capabilities, sizes: LayersAndHeads, preset: Mapping[str, Any]) -> OfferedModel:
    """Describe a model. `preset` is its line of presets.json, which is empty for any other model."""
    return {
        **describe_model(can, sizes),
        "id": id,
        "name": _name(id),
        "listed": True,
        "group": "see" if can.reads == "picture" else can.job,
        "family": preset.get("family"),
        "megabytes": preset.get("megabytes"),
        "downloaded": not preset or is_downloaded(preset["name"]),
        "examples": built_in_examples(can),
        "builds": None,
    }


def _resident(models: OfferedModels, id: str, model: BaseRunner) -> OfferedModel:
    offer = _offer(id, model.can, model.sizes, {})
    if id in BUNDLED_MODELS:
        offer["name"] = say(f"offer.{model.can.purpose}")
        newer = filter(None, map(models.resident.get, BUNDLED_MODELS[: BUNDLED_MODELS.index(id)]))
        # A model that a newer one has replaced is there for old links, unless the host asked for it.
        if any(each.can.purpose == model.can.purpose for each in newer):
            offer["name"] = say("offer.superseded", job=offer["name"])
            offer["listed"] = id == next(iter(models.resident))
        return offer
    with models.turn:
        offer["examples"] = own_examples(model, models.folders.get(id))
    if file := models.files.get(id):
        offer["builds"] = file.builds
    return offer


def _is_forwarded(request: Request | None) -> bool:
    """Whether a browser that asked for localhost came from elsewhere, as it does into a container."""
    if not request or not request.client:
        return False
    return is_loopback(request.url.hostname or "") and not is_loopback(request.client.host)


def settings(host: Host, key: object = None, request: Request | None = None) -> PageSettings:
    """Return the settings for this visitor. The page opens on the first model, so its group is listed first."""
    models = [
        *(_resident(host.models, id, model) for id, model in host.models.resident.items()),
        *(_offer(id, capabilities(each), {}, each) for id, each in host.models.presets.listed.items()),
    ]
    order = [*(each["group"] for each in models[:1]), *GROUPS]
    return {
        **words(),
        **drawing_settings(),
        "models": sorted(models, key=lambda each: order.index(each["group"])),
        "examples": {"edits": stored_examples()["edits"], "conversations": stored_examples()["conversations"]},
        "samples": list(SAMPLES),
        "upload_bytes": MOST_UPLOAD_BYTES,
        "replays": [id for id, folder in host.models.folders.items() if (folder / REPLAY).exists()],
        "lessons": [each.summary(id, language()) for id, each in host.lessons.items()],
        "may_train": host.access.may_train(key),
        "join_address": None if _is_forwarded(request) else host.join_address,
        "join_password": host.access.made_password(request),
    }
