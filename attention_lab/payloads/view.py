"""How a Run's maps are to be drawn."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from attention_lab.analysis.alignment import Rows

Measure = Literal["weights", "scores", "norms", "rollout"]


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class View(Strict):
    measure: Measure = "weights"
    words: bool = False
    hide_special: bool = False
    hide_first: bool = False
    """Leaves out a GPT's first token, which is its attention sink although it is not special."""
    rows: Rows = "predicted"
    """Which token labels a row of cross attention."""
    importance: bool = False
    new_answer: bool = False
    """Whether the page's maps follow the answer after the edits, where they can, and not the one before."""
    as_text: bool | None = None
    """Whether a GPT's Run is shown as shaded text, in place of its maps. With None, its length decides."""

    @property
    def needs_details(self) -> bool:
        return self.measure in ("scores", "norms")
