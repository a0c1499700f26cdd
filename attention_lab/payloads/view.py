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
    rows: Rows = "predicted"
    """Which token labels a row of cross attention."""
    importance: bool = False

    @property
    def needs_details(self) -> bool:
        return self.measure in ("scores", "norms")
