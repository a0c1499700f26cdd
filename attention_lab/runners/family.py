"""What a family of models gives the engine. All the rest, which is the same for every model, is in base.py."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from torch import Tensor, nn

from attention_lab.runs.prompt import Prompt
from attention_lab.runs.run import Run, Task
from attention_lab.runs.sentence import Sentence

from .answers import AnswerType
from .capabilities import Capabilities
from .recording import Projection, Recorder
from .transcript import Transcript


class Family(ABC):
    """A family sets these attributes, gives the abstract methods, and gives those others that apply to it."""

    module: nn.Module
    """The model, for the lab's own code, which only reads it."""
    can: Capabilities
    answers: AnswerType = AnswerType()
    sizes: Mapping[str, tuple[int, int]]
    """Layers and heads, by kind of attention."""
    labels: Sequence[str] = ()
    """What its probabilities are over, where they are over the same things for every input."""
    examples: tuple[str, ...] = ()
    """Texts that it can read, if it cannot read just any."""
    _kept_names: Sequence[str] = ("weights", "mask")
    """What a Run's attention is made from."""

    @abstractmethod
    def _prepare(self, text: Any, *args: Any, **given: Any) -> Task:
        """Read the input and the keywords that `can.accepts` lists."""

    @abstractmethod
    def _forward(self, task: Task, copies: int) -> Tensor:
        """Call the model once on `copies` of the task, so that it reaches the tap. Return [copy, row, choice]."""

    @abstractmethod
    def projection(self, kind: str, layer: int) -> Projection:
        """Return that attention's W_O and its bias."""

    def embeddings(self, stack: str) -> tuple[Tensor, Callable[[int], str]]:
        """Return that stack's [token, d_model] table, and what gives a token's label. Only where `can.states`."""
        raise NotImplementedError

    def _read(self, text: str) -> Sentence:
        """Return the source's tokens. Only for a model that writes."""
        raise NotImplementedError

    def _write(self, prompt: Prompt) -> Iterable[int]:
        """Write an answer, by giving `generating.generate` a step. Only for a model that writes."""
        raise NotImplementedError

    def _spell(self, prompt: Prompt, written: Sequence[int]) -> str:
        """Return those tokens as text. Only for a model that writes."""
        raise NotImplementedError

    def _sentence(self, start: Sentence, written: Sequence[int]) -> Sentence:
        """Return `start` and then those tokens. Only for a model that writes."""
        raise NotImplementedError

    def _transcript(self, earlier: Recorder | None = None, rows: int = 0) -> Transcript:
        """Return a new Transcript. A model that can goes on from the first `rows` of an `earlier` recording."""
        return Transcript(self._kept_names)

    def _read_before(self, text: Any) -> tuple[Recorder | None, int]:
        """Return an earlier recording that starts as this input does, and how many of its rows still hold."""
        return None, 0

    def _prepare_together(self, texts: Sequence[Any]) -> Mapping[int, tuple[Task, Recorder | None]]:
        """A model that is quicker in batches returns, by their places, the tasks that it has done so, as recorded."""
        return {}

    def _mean_outputs(self, task: Task, heads: Tensor) -> Tensor:
        """Return what stands in for [head, query, d_k] under mean ablation: [head, d_k], or one for each query."""
        return heads.mean(dim=1)

    def _finished(self, run: Run, task: Task) -> Run:
        """Return the Run with this family's own notices, or refuse it."""
        return run
