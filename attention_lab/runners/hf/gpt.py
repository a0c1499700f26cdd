"""GPT and the other decoders, which go on from a text."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runs.prompt import BOUNDS, Prompt, read_sampling
from attention_lab.runs.run import Task
from attention_lab.runs.sentence import Sentence

from .bert import is_encoder
from .generation import Generator


def choose(config: Any, architecture: str) -> type["Gpt"] | None:
    """One that was trained with another head, such as a classifier's, would write with an output layer it never had."""
    from transformers import MODEL_FOR_CAUSAL_LM_MAPPING

    writes = architecture.partition("For")[2] in ("", "CausalLM", "ConditionalGeneration")
    decodes = type(config) in MODEL_FOR_CAUSAL_LM_MAPPING and not config.is_encoder_decoder and not is_encoder(config)
    return Gpt if decodes and writes else None


class Gpt(Generator):
    """The target is the text and then what was written, so with one new token the rows are the text's own."""

    maker = "AutoModelForCausalLM"
    can = Capabilities(purpose="continue", answers="continuation", accepts=tuple(BOUNDS))

    def _forward(self, task: Task, copies: int) -> Tensor:
        assert task.target
        return self.call(input_ids=self._ids(task.target.ids[:-1], copies), use_cache=False).logits

    def prepare_unanswered(self, text: Any, **given: Any) -> Task:
        """No row reads the one new token, so any will do."""
        if any(value is not None for value in given.values()):
            return self.prepare(text, **given)
        source = text if isinstance(text, Sentence) else self._read(text)
        target = Sentence(source.text, source.pieces + source.pieces[-1:])
        return Task(source, target, (source.ids[-1],), {"decoder": (source, source)}, self.sizes)

    def _prepare(self, text: str | Sentence, **writing: Any) -> Task:
        count, sampling = read_sampling(**writing)
        source = text if isinstance(text, Sentence) else self.reader.read(text)[0]
        if len(source) + count - 1 > self.reader.limit:
            raise InputError(say("error.no_room", count=len(source), new=count, limit=self.reader.limit))
        prompt = Prompt((), tuple(source.ids), count, self.ends, sampling)
        answer = self.write(prompt)
        target = self.reader.written(source, answer)
        return Task(source, target, answer, {"decoder": (target[:-1], target[:-1])}, self.sizes, prompt=prompt)

    def _inputs(self, prompt: Prompt) -> dict[str, Tensor]:
        return {"input_ids": self._ids(prompt.start)}

    def _kind(self, path: str) -> str:
        return "decoder"

    def _trial_inputs(self) -> Mapping[str, Any]:
        return {"input_ids": self._trial_ids()}
