"""What the browser fetches once: words, models, examples, lessons, themes and the empty heatmap."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Any, cast

from starlette.requests import Request
from typing_extensions import TypedDict

from attention_lab.locales import language, languages, messages, page_messages, say
from attention_lab.payloads.drawing import DrawingSettings, drawing_settings
from attention_lab.payloads.packing import FieldsOf, Payload
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runners.hf.fetching import has_weights
from attention_lab.runners.hf.presets import capabilities
from attention_lab.runners.loading import BUNDLED_MODELS
from attention_lab.runners.own.runner import sizes_of
from attention_lab.runners.samples import SAMPLES
from attention_lab.training.replay import REPLAY
from attention_lab.ui.serving.addresses import is_loopback
from attention_lab.ui.serving.bundled import bundled_capabilities, bundled_config, bundled_title
from attention_lab.ui.serving.examples import Examples, built_in_examples, own_examples, stored_examples
from attention_lab.ui.serving.host import Host
from attention_lab.ui.serving.models import YOURS
from attention_lab.ui.serving.pictures import MOST_UPLOAD_BYTES

Sizes = Mapping[str, tuple[int, int]]

GROUPS = {
    "translate": ("translation", "text"),
    "classify": ("label", "number", "tags"),
    "fill": ("blanks",),
    "write": ("continuation",),
    "see": (),
    "paint": ("painting",),
    "read": (),
}
"""What the models in the list do, in order, with their answers. Those that read pictures see, and the rest read."""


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


class LessonSummary(TypedDict):
    id: str
    part: str
    """Its part of the course. The title's words are "course." and this."""
    title: str
    about: str
    minutes: int
    models: list[str]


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


def _described(can: Capabilities, sizes: Sizes) -> ModelDescription:
    return {
        "can": asdict(can),
        "layers": {kind: layers for kind, (layers, _) in sizes.items()},
        "heads": {kind: heads for kind, (_, heads) in sizes.items()},
    }


def describe_model(model: BaseRunner) -> ModelDescription:
    return _described(model.can, model.sizes)


def words() -> PageWords:
    names = {code: messages(code)["language.name"] for code in languages()}
    return {"language": language(), "languages": names, "messages": page_messages(language())}


def _name(id: str) -> str:
    if id in BUNDLED_MODELS:
        return bundled_title(id)
    return say("offer.yours") if id == YOURS else messages(language()).get(f"preset.{id}", id)


def _group(can: Capabilities) -> str:
    if can.reads == "picture":
        return "see"
    return next((group for group, answers in GROUPS.items() if can.answers in answers), "read")


def _offer(id: str, can: Capabilities, sizes: Sizes) -> OfferedModel:
    return {
        **_described(can, sizes),
        "id": id,
        "name": _name(id),
        "listed": True,
        "group": _group(can),
        "family": None,
        "megabytes": None,
        "downloaded": True,
        "examples": built_in_examples(can),
        "builds": None,
    }


def _resident(host: Host, id: str, model: BaseRunner) -> OfferedModel:
    offer = _offer(id, model.can, model.sizes)
    if id not in BUNDLED_MODELS:
        with host.models.turn:
            offer["examples"] = own_examples(model, host.folders.get(id))
    if file := host.models.files.get(id):
        offer["builds"] = file.builds
    return offer


def _deferred(name: str) -> OfferedModel:
    config = bundled_config(name)
    return {**_offer(name, bundled_capabilities(name), sizes_of(config)), "listed": False}


def _preset(id: str, preset: Mapping[str, Any]) -> OfferedModel:
    return {
        **_offer(id, capabilities(preset), {}),
        "family": preset["family"],
        "megabytes": preset.get("megabytes"),
        "downloaded": has_weights(preset["name"]),
    }


def _is_forwarded(request: Request | None) -> bool:
    """Whether a browser that asked for localhost came from elsewhere, as it does into a container."""
    if not request or not request.client:
        return False
    return is_loopback(request.url.hostname or "") and not is_loopback(request.client.host)


def settings(host: Host, key: object = None, request: Request | None = None) -> PageSettings:
    """Return the settings for this visitor. The page opens on the first model, so its group is listed first."""
    models = [
        *(_resident(host, id, model) for id, model in host.models.resident.items()),
        *map(_deferred, host.models.deferred),
        *(_preset(id, each) for id, each in host.models.presets.items()),
    ]
    order = [*(each["group"] for each in models[:1]), *GROUPS]
    return {
        **words(),
        **drawing_settings(),
        "models": sorted(models, key=lambda each: order.index(each["group"])),
        "examples": {"edits": stored_examples()["edits"], "conversations": stored_examples()["conversations"]},
        "samples": list(SAMPLES),
        "upload_bytes": MOST_UPLOAD_BYTES,
        "replays": [id for id, folder in host.folders.items() if (folder / REPLAY).exists()],
        "lessons": [cast(LessonSummary, lesson.summary(id, language())) for id, lesson in host.lessons.items()],
        "may_train": host.access.may_train(key),
        "join_address": None if _is_forwarded(request) else host.join_address,
        "join_password": host.access.made_password(request),
    }
