"""A GPT's Run as the text itself, which the browser shades by what is read."""

from itertools import accumulate, pairwise

from typing_extensions import TypedDict

from attention_lab.analysis.shading import whole_text, word_starts
from attention_lab.runners.long_attention import SHORT_TEXT, fits
from attention_lab.runs.run import Run
from attention_lab.runs.sentence import Sentence


class WrittenToken(TypedDict):
    p: float
    candidates: tuple[tuple[str, float], ...]


class TextRun(TypedDict):
    tokens: list[str]
    """The text of each token, with its spaces and line breaks. Joined, they are the text and then the reply."""
    labels: list[str]
    words: list[int]
    """Each word's first token."""
    special: list[int]
    sinks: list[int]
    written: int
    """The reply's first token."""
    steps: list[WrittenToken]
    reply: str
    before: str | None
    """The reply with no edit, if there is any edit."""
    ended: bool
    """Whether the model ended the reply itself."""
    on: list[list[bool]]
    has_maps: bool
    notices: list[str]


def token_texts(sentence: Sentence) -> list[str]:
    """Return the text, cut where each token ends. A special token that stands for no text has its name."""
    ends = accumulate((piece.end for piece in sentence.pieces), max, initial=0)
    return [
        sentence.text[start:end] or (piece.label if piece.special else "")
        for piece, (start, end) in zip(sentence.pieces, pairwise(ends), strict=True)
    ]


def has_maps(run: Run) -> bool:
    """Whether every head's whole map can be drawn as well."""
    return not run.source.turns and len(run.source) <= SHORT_TEXT and fits(run.attention["decoder"].shape)


def text_run(run: Run, sinks: list[int]) -> TextRun:
    text, written, prompt = whole_text(run), len(run.source), run.task.prompt if run.task else None
    return {
        "tokens": token_texts(text),
        "labels": text.labels,
        "words": word_starts(run, sinks),
        "special": [at for at, piece in enumerate(text.pieces) if piece.special],
        "sinks": sinks,
        "written": written,
        "steps": [{"p": step.probability, "candidates": step.candidates} for step in run.steps[written - len(text) :]],
        "reply": text.text[len(run.source.text) :],
        "before": run.before.output if run.before else None,
        "ended": prompt is not None and text.ids[-1] in prompt.ends,
        "on": run.attention["decoder"].on.tolist(),
        "has_maps": has_maps(run),
        "notices": [notice for name, notice in run.notices.items() if name != "cut_off"],
    }
