"""Which part of the text an answer rests on, and where in other texts a head is strongest."""

import re
from itertools import islice

from typing_extensions import TypedDict

from attention_lab.experiments.head_examples import HeadExample, head_examples
from attention_lab.experiments.sources import Source, sources
from attention_lab.payloads.text import token_texts
from attention_lab.runs.intervention import Head, Kind
from attention_lab.ui.scene import Index, LongScene, Scene, SurveyRequest
from attention_lab.ui.serving.host import Host
from attention_lab.ui.serving.scheduler import tell_progress

EXAMPLES = 6


class HeadRequest(SurveyRequest):
    kind: Kind
    layer: Index
    head: Index


class TypedPlace(TypedDict):
    """Where a source is in what the user typed. `start` and `end` count Unicode code points."""

    box: int
    """The number of its message. With no conversation, 0 is the text and 1 its pair."""
    start: int
    end: int


class RankedSource(TypedDict):
    text: str
    drop: float
    attention: float
    tokens: tuple[int, int]
    typed: TypedPlace | None
    """None where the tokenizer changed the text so that the source cannot be found in it."""


class RankedSources(TypedDict):
    sources: list[RankedSource]
    """The strongest first."""
    by_words: bool
    notice: str | None
    answer: str


class StrongCell(TypedDict):
    tokens: list[str]
    """The keys' text."""
    row: list[float]
    query: int | None
    """None in cross attention, where the query is no token of this text."""
    key: int
    labels: tuple[str, str]
    weight: float


class StrongCells(TypedDict):
    examples: list[StrongCell]


def ranked_sources(host: Host, scene: LongScene) -> RankedSources:
    run = host.runs.of(scene, along_new=True)
    found = sources(host.model(scene.model), run, progress=tell_progress)
    ranked: list[RankedSource] = [
        {
            "text": each.text,
            "drop": each.drop,
            "attention": each.attention,
            "tokens": (each.tokens.start, each.tokens.stop),
            "typed": _typed_place(scene, each, run.source.text[each.start - each.offset : each.start]),
        }
        for each in found
    ]
    return {"sources": ranked, "by_words": found.by_words, "notice": found.notice, "answer": run.output}


def _typed_place(scene: Scene, source: Source, earlier: str) -> TypedPlace | None:
    """Find the source in what was typed. A model may change spaces, so count how often its words come `earlier`."""
    box, pattern = source.message or 0, re.compile(r"\s+".join(map(re.escape, source.text.split())))
    typed = scene.chat.messages(scene.text)[box]["content"] if scene.chat else f"{scene.text} {scene.pair or ''}"
    if not (match := next(islice(pattern.finditer(typed), len(pattern.findall(earlier)), None), None)):
        return None
    if scene.chat or match.end() <= len(scene.text):
        return {"box": box, "start": match.start(), "end": match.end()}
    shift = len(scene.text) + 1
    return {"box": 1, "start": match.start() - shift, "end": match.end() - shift} if match.start() >= shift else None


def strongest_cells(host: Host, request: HeadRequest) -> StrongCells:
    head = Head(request.kind, request.layer, request.head)
    return {
        "examples": [
            {
                "tokens": token_texts(each.keys),
                "row": each.row.tolist(),
                "query": None if request.kind == "cross" else each.query,
                "key": each.key,
                "labels": (_written_token(each) if request.kind == "cross" else each.query_token, each.key_token),
                "weight": each.weight,
            }
            for each in head_examples(host.model(request.model), head, count=EXAMPLES, progress=tell_progress)
        ]
    }


def _written_token(example: HeadExample) -> str:
    """Return the token that a row of cross attention writes, by which the page names it. The last row's is unknown."""
    return [*example.queries.labels, "…"][example.query + 1]
