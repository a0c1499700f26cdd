"""What came out of a model, as plain data. Views read a Run, never a model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .attention import Attention, Floats
from .intervention import Intervention
from .painting import Painting
from .picture import Picture
from .prompt import Prompt
from .ranges import Shape, check_place
from .sentence import Sentence


@dataclass(frozen=True)
class Step:
    """One step of the decoder: the token that follows, and the five that the model thought likeliest."""

    token: str
    probability: float
    candidates: tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Mark:
    """A stretch of the text, `source.text[start:end]`, that the model picked out: an answer's span, or a tag's."""

    start: int
    end: int
    label: str
    """The tag. A span has none."""
    probability: float
    step: int = 0
    """The index in the Run's `steps` of the choice that began it."""


TextSide = Literal["source", "target"]


class Sides(NamedTuple):
    queries: TextSide
    keys: TextSide


SIDES: Mapping[str, Sides] = {
    "encoder": Sides("source", "source"),
    "decoder": Sides("target", "target"),
    "cross": Sides("target", "source"),
}
"""Which text the rows and the columns of each kind of attention stand for."""

Axes = Mapping[str, tuple[Sentence, Sentence]]
"""The queries and the keys, by kind of attention."""


def axes_of(source: Sentence, target: Sentence | None) -> Axes:
    """Return the queries and keys of each kind of attention. A decoder reads all of the target but its last token."""
    read = {"source": source} if target is None else {"source": source, "target": target[:-1]}
    return {kind: (read[queries], read[keys]) for kind, (queries, keys) in SIDES.items() if queries in read}


@dataclass(frozen=True, eq=False)
class Task:
    """What a forward pass reads, and the answer that it is scored on."""

    source: Sentence
    target: Sentence | None
    answer: tuple[int, ...] | None
    """The tokens written, or None where the answer is whatever the unedited pass finds likeliest."""
    axes: Axes
    sizes: Mapping[str, tuple[int, int]]
    inputs: Mapping[str, Any] = field(default_factory=dict)
    """Whatever else its runner needs."""
    picture: Picture | None = None
    keywords: Mapping[str, Any] = field(default_factory=dict)
    """Those that `run` was given."""
    prompt: Prompt | None = None
    """For a model that writes: what to ask of it, to have the answer written anew after an edit."""
    first_step: int = 0
    """The decoder's first row that has a step. The text of a conversation, and a long text, have none."""

    @property
    def stack(self) -> str:
        """The stack that the answer is read from."""
        return "encoder" if self.answer is None else "decoder"

    @property
    def shapes(self) -> dict[str, Shape]:
        return {kind: Shape(*self.sizes[kind], *map(len, sentences)) for kind, sentences in self.axes.items()}


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    output: str
    """The translation, the label or the continuation. After an edit, the new one."""
    language: str | None = None
    """The ISO 639-1 code of the language that `output` is written in, if known."""
    source: Sentence
    target: Sentence | None = None
    """What the decoder's maps and `steps` follow: the given translation, or the one before any edit."""
    attention: Mapping[str, Attention] = field(repr=False)
    steps: tuple[Step, ...] = field(default=(), repr=False)
    probabilities: Mapping[str, float] = field(default_factory=dict)
    """A classifier's, by label."""
    marks: tuple[Mark, ...] = ()
    """A question-answering model's span, or a tagger's tags."""
    numbers: Mapping[str, float] = field(default_factory=dict)
    """A regression model's outputs or a sentence encoder's similarity, by name."""
    notices: Mapping[str, str] = field(default_factory=dict)
    """What a reader should be told, by a stable name such as "cut_off"."""
    intervention: Intervention = field(default_factory=Intervention, repr=False)
    before: "Run | None" = field(default=None, repr=False)
    """The same run with no edit, if this one has any."""
    tensors: Mapping[tuple[str, int | None, str], NDArray[np.generic]] = field(default_factory=dict, repr=False)
    """With `details=True`, every tensor that the forward pass recorded, by place, layer and name."""
    hidden_states: Mapping[str, Floats] = field(default_factory=dict, repr=False)
    """With `states=True`, by stack, [depth, position, d_model]. Depth 0 is the embedding; n + 1 is after layer n."""
    logits: Floats | None = field(default=None, repr=False)
    """With `states=True`, [step, token or label]."""
    picture: Picture | None = field(default=None, repr=False)
    painting: Painting | None = field(default=None, repr=False)
    """A painter's `output`, decoded."""
    task: Task | None = field(default=None, repr=False)

    kept: Any = field(default=None, repr=False)
    """What the runner needs to carry out an edit without reading the whole text again."""

    draw: ClassVar["Callable[[Run], str]"]
    """The package sets this: what draws a Run imports it, so it cannot import that."""

    @property
    def first_step(self) -> int:
        """The decoder's row that `steps[0]` belongs to."""
        return self.task.first_step if self.task else 0

    def _repr_html_(self) -> str:
        return Run.draw(self)

    def pick(self, kind: str, **indices: int | None) -> Attention:
        """Return that kind of attention, or refuse a `layer`, `head`, `query` or `key` that is out of range."""
        check_place({name: each.shape for name, each in self.attention.items()}, kind, **indices)
        return self.attention[kind]
