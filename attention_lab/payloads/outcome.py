"""A Run's answer, beside the answer before its edits."""

from heapq import nlargest

from typing_extensions import TypedDict

from attention_lab.analysis.change import marked_words, most_changed_head
from attention_lab.analysis.glosses import gloss, has_glosses
from attention_lab.analysis.words import words_of
from attention_lab.locales import say
from attention_lab.runs.intervention import Head, Kind
from attention_lab.runs.run import Run

from .axes import Axis, axis
from .marks import MarkedPart, marked_parts
from .painting import PackedPainting, pack_painting

ALL_LABELS, TOP_LABELS = 8, 4
ABOUT_THE_ANSWER = ("unsure", "cut_off", "overruled")


MarkedWords = list[tuple[str, bool]]
"""A text in parts, with True beside those that an edit changed."""


class LabelShare(TypedDict):
    label: str
    p: float
    before: float


class StepShare(LabelShare):
    candidates: tuple[tuple[str, float], ...]


class NamedNumber(TypedDict):
    label: str
    value: float
    before: float


class Tokens(TypedDict):
    source: list[str]
    target: list[str]


class HeadPlace(TypedDict):
    kind: Kind
    layer: int
    head: int | None


class MovedHead(HeadPlace):
    moved: float


class Outcome(TypedDict):
    edited: bool
    before: MarkedWords
    after: MarkedWords
    glosses: dict[str, str | None] | None
    """English for those parts, or None for a word in no list. None as a whole if their language has no list."""
    followed: str | None
    prompt: str | None
    given: bool
    follows_new: bool
    """Whether the target that was given is what the edited model writes."""
    words: Axis
    """The input as it was typed, word by word. A picture has none."""
    labels: list[LabelShare]
    marked: list[MarkedPart]
    numbers: list[NamedNumber]
    steps: list[StepShare]
    tokens: Tokens
    notices: dict[str, str]
    later: MovedHead | None
    painting: PackedPainting | None


def place_of(head: Head) -> HeadPlace:
    return {"kind": head.kind, "layer": head.layer, "head": head.head}


def outcome(run: Run, own: Run | None = None) -> Outcome:
    """Return the Run's answer. If the Run follows a given target, `own` is the Run of the model's own answer."""
    before = run.before or run
    answer = run if run.before or not own else own
    old, new = marked_words((own or before).output.replace("\n", "↵"), answer.output.replace("\n", "↵"))
    follows_new = bool(own and run.before and run.target and run.target.text == run.output != own.output)
    later = most_changed_head(run)
    # A filled mask's step has no row of a decoder, and its candidates are the labels.
    steps = zip(run.steps, before.steps, strict=True) if run.target else ()
    return {
        "edited": run.before is not None,
        "before": old,
        "after": new,
        "glosses": {part.strip(): gloss(part.strip()) for part, _ in old + new} if has_glosses(run.language) else None,
        "followed": run.target.text if run.target else None,
        "prompt": run.source.text if list(run.attention) == ["decoder"] else None,
        "given": own is not None and not follows_new,
        "follows_new": follows_new,
        "words": _typed_words(run),
        "labels": [
            {"label": label, "p": run.probabilities[label], "before": before.probabilities[label]}
            for label in _shown_labels(run, before)
        ],
        "marked": marked_parts(run),
        "numbers": [{"label": name, "value": x, "before": before.numbers[name]} for name, x in run.numbers.items()],
        "steps": [
            {"label": step.token, "p": step.probability, "before": was.probability, "candidates": step.candidates}
            for step, was in steps
        ],
        "tokens": {"source": run.source.labels, "target": run.target.labels if run.target else []},
        "notices": {**_notices_of_own(answer), **run.notices} if answer is own else dict(run.notices),
        "later": {**place_of(later[0]), "moved": later[1]} if later else None,
        "painting": pack_painting(answer.painting, (own or before).painting) if answer.painting else None,
    }


def _notices_of_own(own: Run) -> dict[str, str]:
    """Return the notices of the model's own answer, worded so that they are not taken to be about a given target."""
    return {
        name: say("outcome.about_own", notice=text) if name in ABOUT_THE_ANSWER else text
        for name, text in own.notices.items()
    }


def _typed_words(run: Run) -> Axis:
    """Return the words that the user typed, which may include a [MASK] but never a <s>."""
    pieces, words = run.source.pieces, [] if run.picture else words_of(run.source)
    typed = [word for word in words if not word.special or pieces[word.pieces[0]].start < pieces[word.pieces[0]].end]
    # A GPT's keys are those of its target, which starts with the text.
    return axis(typed, "source" if "encoder" in run.attention or "cross" in run.attention else "target")


def _shown_labels(run: Run, before: Run) -> list[str]:
    """Return all the labels or, of many, those that are likeliest now and those that were before the edits."""
    if run.marks:
        return []
    if len(run.probabilities) <= ALL_LABELS:
        return list(run.probabilities)
    now, was = (nlargest(TOP_LABELS, each.probabilities, each.probabilities.__getitem__) for each in (run, before))
    return list(dict.fromkeys(now + was[:2]))
