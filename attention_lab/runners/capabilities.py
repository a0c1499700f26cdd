"""What a model can do. Views and experiments ask this record, never a runner's class."""

from dataclasses import dataclass, field
from typing import Literal

JOBS = {
    "translate": ("translation", "text"),
    "classify": ("label", "number", "tags"),
    "fill": ("blanks",),
    "write": ("continuation",),
    "paint": ("painting",),
}


@dataclass(frozen=True, kw_only=True)
class Capabilities:
    purpose: str
    """Names its words in the locales ("key@purpose") and its example sentences. No code branches on it."""
    answers: str
    """Its type of answer, such as "label" or "span". "blanks" are [MASK]s filled in, and "nothing" has no head."""
    reads: Literal["text", "picture"] = "text"
    accepts: tuple[str, ...] = ()
    """The keywords of `run` that describe the input."""
    languages: tuple[str, ...] = ()
    """ISO 639-1 codes of what it reads and what it writes, if known."""
    german_prompt: str | None = None
    """What to put before an English sentence to get it in German. None if there is no such thing."""
    textbook: bool = False
    """Whether it is the Transformer of `model/`, whose every block and line the page can show."""
    light: bool = False
    """Whether it is small enough to run at every keystroke, in the quick queue."""
    movable_positions: bool = False
    """Whether its positional encoding can be switched off."""
    scaled: bool = True
    """Whether it divides its scores by √d_k at all."""
    rotary: bool = False
    chats: bool = False
    """Whether it has a chat template, and so takes a list of messages."""
    diagnosable: bool = False
    """Whether it is the user's own module, in which `diagnose` can look for bugs."""
    states: bool = False
    """Whether the vectors between its layers can be read."""
    nearest_words: bool = False
    """Whether those vectors can be compared with the rows of its table of token embeddings."""
    logit_lens: bool = False
    """Whether those vectors lead to an answer that is chosen among tokens or labels."""
    patching: bool = False
    """Whether a head's output can be replaced, by a patch or by its mean."""
    attribution: bool = False
    """Whether its answer can be traced to its heads, by `attribution` and by `patching`."""
    continues: bool = field(init=False)
    """Whether it goes on from its text, as a GPT does. This and those below follow from the rest."""
    classifies: bool = field(init=False)
    """Whether it chooses among labels."""
    sources: bool = field(init=False)
    """Whether its answer can be traced to the sentences or words of its text."""
    hiding: bool = field(init=False)
    """Whether its answer is one label or number, on which the effect of hiding each word can be measured."""
    pruning: bool = field(init=False)
    """Whether it chooses its answer to a text, and not at random, so that pruning can tell when that changes."""

    def __post_init__(self) -> None:
        text = self.reads == "text"
        derived = {
            "continues": self.answers == "continuation",
            "classifies": self.answers == "label",
            "sources": text and self.answers not in ("nothing", "painting"),
            "hiding": text and self.answers in ("label", "number"),
            "pruning": text and self.answers not in ("nothing", "painting", "number", "similarity", "continuation"),
        }
        for name, value in derived.items():
            object.__setattr__(self, name, value)

    @property
    def job(self) -> str:
        """The command, endpoint and group of the page's list that it belongs to. Any other type of answer is "read"."""
        return next((job for job, answers in JOBS.items() if self.answers in answers), "read")
