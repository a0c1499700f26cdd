"""Files to and from the browser."""

from typing import Literal

from typing_extensions import TypedDict

from attention_lab.exports.page import MOST_WEIGHTS, run_html, text_html
from attention_lab.exports.tables import map_csv, reply_csv, run_npz, weight_count
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.payloads.maps import Maps
from attention_lab.payloads.packing import encoded
from attention_lab.ui.scene import FileRequest, Scene
from attention_lab.ui.serving.host import Host

from .chat import Heads, followed


class ExportScene(Scene):
    format: Literal["csv", "npz", "html"]
    caption: str = ""
    """What the page calls the head on show, for the corner of a CSV."""
    glosses: bool = True


class TextExportScene(ExportScene):
    heads: Heads = Heads()


class Upload(FileRequest):
    content: str


class Exported(TypedDict):
    content: str
    """The file, in base64."""


class Uploaded(TypedDict):
    picture: str


def export(host: Host, scene: ExportScene) -> Exported:
    """Return a file: as CSV the head on show, as HTML every head under the same options, or as NPZ every weight."""
    run = host.run(scene, scene.format != "npz" and scene.view.needs_details)
    run.pick(scene.kind, layer=scene.layer, head=scene.head)
    if scene.format == "csv":
        maps = Maps(run, scene.kind, scene.view)
        queries, keys = ([group.label for group in groups] for groups in (maps.queries, maps.keys))
        values = maps.head(scene.layer, scene.head)[0]
        return {"content": encoded(map_csv(values, queries, keys, scene.caption))}
    if (count := weight_count(run)) > MOST_WEIGHTS:
        raise InputError(say("error.html_size", count=count, limit=MOST_WEIGHTS))
    if scene.format == "npz":
        return {"content": encoded(run_npz(run))}
    page = run_html(run, (scene.kind, scene.layer, scene.head), scene.view, scene.glosses, host.outcome(scene, run))
    return {"content": encoded(page.encode())}


def export_text(host: Host, scene: TextExportScene) -> Exported:
    """Return a file of the rows that wrote a GPT's reply. The other rows of a long text would take gigabytes."""
    run, layer, head = followed(host, scene), scene.heads.layer, scene.heads.head
    run.pick("decoder", layer=layer, head=head)
    if scene.format == "csv":
        return {"content": encoded(reply_csv(run, layer, head, scene.caption))}
    if scene.format == "npz":
        return {"content": encoded(run_npz(run, reply_only=True))}
    return {"content": encoded(text_html(run, (layer, None if layer is None else head)).encode())}


def upload(host: Host, request: Upload) -> Uploaded:
    return {"picture": host.pictures.add(request.content)}
