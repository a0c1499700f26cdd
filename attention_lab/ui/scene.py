"""What the browser may ask for. Every field is checked and bounded before a model sees it."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, field_validator

from attention_lab.locales import say
from attention_lab.payloads.view import Strict, View
from attention_lab.runs.intervention import Intervention, Kind

MAX_EDITS = 20_000

Index = Annotated[int, Field(ge=0, le=10_000)]
Name = Annotated[str, Field(max_length=100)]


class Request(Strict):
    lane: ClassVar[str] = "models"
    """The line that the request waits in: see serving/lanes.py. Work that runs the model many times over is "long"."""


class QuickRequest(Request):
    lane: ClassVar[str] = "quick"


class FileRequest(Request):
    lane: ClassVar[str] = "files"


class ModelRequest(Request):
    model: Name


class SurveyRequest(ModelRequest):
    lane: ClassVar[str] = "long"


class Writing(Strict):
    """How a GPT chooses the tokens that it writes. Its runner checks their ranges."""

    new_tokens: int = 1
    temperature: float = 0
    top_k: int = 50
    top_p: float = 1
    seed: int = 0


class Message(Strict):
    role: Literal["user", "assistant"]
    content: str


class Chat(Strict):
    """What comes before the user's last message, which is the Scene's text."""

    system: str = ""
    """If it is blank, the template may put in its own."""
    earlier: tuple[Message, ...] = ()

    def messages(self, last: str) -> list[dict[str, str]]:
        system = [{"role": "system", "content": self.system}] if self.system.strip() else []
        return [*system, *(each.model_dump() for each in self.earlier), {"role": "user", "content": last}]


class Scene(Request):
    """A model with its input, its edits and the head on show. The runner checks the texts and the edits' indices."""

    model: Name
    text: str
    """For CLIP, captions with semicolons between them."""
    target: str | None = None
    pair: str | None = None
    picture: Name | None = None
    """A sample's name, or an upload's id."""
    chat: Chat | None = None
    """With None, even a chat model gets the text with no template."""
    writing: Writing = Writing()
    intervention: Intervention = Field(default_factory=Intervention)
    kind: Kind = "encoder"
    layer: Index = 0
    head: Index | None = None
    """None is the layer's mean."""
    view: View = View()

    def but(self, **changes: object) -> Self:
        """Return a copy with those fields changed."""
        return self.model_copy(update=changes)

    @field_validator("intervention", mode="before")
    @classmethod
    def _not_too_many(cls, edits: object) -> object:
        if isinstance(edits, dict):
            count = sum(len(each) for each in edits.values() if isinstance(each, list))
            if count > MAX_EDITS:
                raise ValueError(say("error.edits", count=count, limit=MAX_EDITS))
        return edits


class LongScene(Scene):
    """A Scene for work that runs the model many times over."""

    lane: ClassVar[str] = "long"
