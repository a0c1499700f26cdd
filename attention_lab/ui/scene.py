"""What the browser may ask for. Every field is checked and bounded before a model sees it."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from attention_lab.analysis.alignment import Rows
from attention_lab.locales import say
from attention_lab.runners.intervention import Intervention, Kind

MAX_EDITS = 20_000

Index = Annotated[int, Field(ge=0, le=10_000)]
ModelId = Annotated[str, Field(max_length=100)]
Measure = Literal["weights", "scores", "norms", "rollout"]


class Request(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class View(Request):
    measure: Measure = "weights"
    words: bool = False
    hide_special: bool = False
    rows: Rows = "predicted"
    """Which token labels a row of cross attention."""
    importance: bool = False


class Scene(Request):
    """The runner bounds the two texts and the edits' indices, so that its messages can name the limits."""

    model: ModelId
    text: str
    target: str | None = None
    intervention: Intervention = Field(default_factory=Intervention)
    kind: Kind = "encoder"
    layer: Index = 0
    head: Index | None = None
    """None is the layer's mean."""
    view: View = View()

    @field_validator("intervention", mode="before")
    @classmethod
    def _not_too_many(cls, edits: object) -> object:
        if isinstance(edits, dict):
            count = sum(len(each) for each in edits.values() if isinstance(each, list))
            if count > MAX_EDITS:
                raise ValueError(say("error.edits", count=count, limit=MAX_EDITS))
        return edits
