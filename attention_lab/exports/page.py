"""A Run as one HTML file that opens offline: the page's own views, with the modules and data inside."""

import gzip
import html
import json
import posixpath
import re
from dataclasses import asdict
from functools import cache
from pathlib import Path
from string import Template
from typing import Annotated, cast

from typing_extensions import TypedDict

from attention_lab.analysis.shading import is_continuation
from attention_lab.figures.theme import PLOTLY
from attention_lab.locales import language, page_messages, say
from attention_lab.model import InputError
from attention_lab.payloads.drawing import DrawingSettings, drawing_settings
from attention_lab.payloads.heads import AllHeads, all_heads
from attention_lab.payloads.outcome import HeadPlace, Outcome, outcome
from attention_lab.payloads.packing import FieldsOf, Payload, encoded
from attention_lab.payloads.view import View
from attention_lab.runs.intervention import Intervention, Kind
from attention_lab.runs.run import Run

from .tables import weight_count
from .text import HeadsShown, SavedText, saved_text

STATIC = Path(__file__).parents[1] / "ui" / "static"
FONT_FILE = "fonts/inter.woff2"
MOST_WEIGHTS, MOST_EXACT = 10_000_000, 1_000_000
"""Up to the second, a file has exact values and the view by words. Beyond it, a byte for each weight."""

_IMPORT = re.compile(r'(?<=from ")\.[^"]+(?=";)')


class SavedSettings(DrawingSettings):
    messages: dict[str, str]


class SavedRun(TypedDict):
    """What static/export/viewer.js draws."""

    settings: SavedSettings
    pieces: AllHeads
    words: AllHeads | None
    outcome: Outcome | None
    text: str
    intervention: Annotated[Payload, FieldsOf(Intervention)]
    place: HeadPlace | None
    view: Annotated[Payload, FieldsOf(View)]
    glosses: bool


class SavedTextPage(TypedDict):
    """What static/export/text.js draws."""

    settings: SavedSettings
    text: SavedText
    intervention: Annotated[Payload, FieldsOf(Intervention)]


def run_html(
    run: Run,
    place: tuple[str, int, int | None] | None = None,
    view: View | None = None,
    glosses: bool = True,
    answer: Outcome | None = None,
) -> str:
    """Return the file, which opens on `place`, a kind, layer and head. `answer` stands in for the Run's own."""
    count = weight_count(run)
    if is_continuation(run) and (run.source.turns or count > MOST_WEIGHTS):
        return text_html(run, place[1:] if place else (None, None))
    if count > MOST_WEIGHTS:
        raise InputError(say("error.html_size", count=count, limit=MOST_WEIGHTS))
    view, small, foreign = view or View(), count <= MOST_EXACT, run.task is None
    packing = {"most_cells": 10 * MOST_WEIGHTS, "exact_cells": MOST_EXACT if small else 0}
    has_words = view.words or (small and not foreign and not run.picture)
    data: SavedRun = {
        "settings": _settings(),
        "pieces": all_heads(run, view.model_copy(update={"words": False}), **packing),
        "words": all_heads(run, view.model_copy(update={"words": True}), **packing) if has_words else None,
        "outcome": None if foreign else answer or outcome(run),
        "text": "" if foreign or run.picture else run.source.text,
        "intervention": asdict(run.intervention),
        "place": {"kind": cast(Kind, place[0]), "layer": place[1], "head": place[2]} if place else None,
        "view": view.model_dump(),
        "glosses": glosses,
    }
    return _page("export/viewer.js", data, _plotly())


def text_html(run: Run, shown: HeadsShown) -> str:
    """Return a GPT's text, shaded by what its reply reads. It needs no Plotly."""
    data: SavedTextPage = {
        "settings": _settings(),
        "text": saved_text(run, shown),
        "intervention": asdict(run.intervention),
    }
    return _page("export/text.js", data)


def _settings() -> SavedSettings:
    return {**drawing_settings(), "messages": page_messages(language())}


def _page(entry: str, data: object, plotly: str = "") -> str:
    return Template((STATIC / "export" / "page.html").read_text(encoding="utf-8")).substitute(
        language=language(),
        title=html.escape(say("title")),
        styles=styles("export/export.css").replace(FONT_FILE, _font()),
        modules=json.dumps({"imports": _modules(entry)}),
        entry=entry,
        plotly=plotly,
        data=_zipped(json.dumps(data).encode()),
    )


def notebook_html(run: Run) -> str:
    """Return the Run's page in a frame, so that the notebook's styles and scripts and ours leave each other alone."""
    try:
        page = run_html(run)
    except InputError as error:
        return f"<p>{html.escape(str(error))}</p>"
    frame = Template((STATIC / "export" / "frame.html").read_text(encoding="utf-8"))
    return frame.substitute(title=html.escape(say("title")), page=html.escape(page))


def _zipped(content: bytes) -> str:
    return encoded(gzip.compress(content, compresslevel=6, mtime=0))


@cache
def _plotly() -> str:
    return _zipped(PLOTLY.read_bytes())


@cache
def _font() -> str:
    return f"data:font/woff2;base64,{encoded((STATIC / FONT_FILE).read_bytes())}"


def styles(*others: str) -> str:
    """Return all the stylesheets that lab.css imports, and the others named, as one text."""
    names = re.findall(r'@import "(.+)"', (STATIC / "lab.css").read_text(encoding="utf-8"))
    return "".join((STATIC / name).read_text(encoding="utf-8") for name in [*names, *others])


def _modules(entry: str) -> dict[str, str]:
    """Return an import map's entries for that module and all that it imports."""
    sources = modules_from(entry).items()
    return {f"lab/{name}": f"data:text/javascript;base64,{encoded(source.encode())}" for name, source in sources}


def modules_from(*entries: str) -> dict[str, str]:
    """Return the sources of these modules and of all that they import, by name.

    A module in a data URL has no folder, so each source's imports are rewritten to start at lab/.
    """
    found: dict[str, str] = {}
    waiting = list(entries)
    while waiting:
        if (name := waiting.pop()) in found:
            continue
        source = (STATIC / name).read_text(encoding="utf-8")
        for relative in set(_IMPORT.findall(source)):
            waiting.append(posixpath.normpath(posixpath.join(posixpath.dirname(name), relative)))
            source = source.replace(f'from "{relative}"', f'from "lab/{waiting[-1]}"')
        found[name] = source
    return found
