"""A span or tags, as the text with its marked stretches."""

from typing_extensions import TypedDict

from attention_lab.runs.run import Run


class MarkedPart(TypedDict):
    text: str
    label: str
    p: float
    step: int | None
    """The step of the answer that chose it, or None for the text between marks."""


def marked_parts(run: Run) -> list[MarkedPart]:
    """Return the text that the marks are in, cut at their edges: the second text, if there is one."""
    if not run.marks or not run.task:
        return []
    text, parts = run.source.text, list[MarkedPart]()
    end = len(text) - len(run.task.keywords.get("pair", text))
    for mark in run.marks:
        parts.append(MarkedPart(text=text[end : mark.start], label="", p=0, step=None))
        parts.append(MarkedPart(text=text[mark.start : mark.end], label=mark.label, p=mark.probability, step=mark.step))
        end = mark.end
    return [*parts, MarkedPart(text=text[end:], label="", p=0, step=None)]
