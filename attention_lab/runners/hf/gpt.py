"""GPT and the other decoders, which go on from a text or reply in a conversation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import InputError, now_in, tap
from attention_lab.runners.answers import with_notice
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runners.long_attention import SHORT_TEXT
from attention_lab.runners.recording import Recorder
from attention_lab.runners.transcript import Transcript
from attention_lab.runs.prompt import BOUNDS, Prompt, read_sampling
from attention_lab.runs.run import Run, Task
from attention_lab.runs.sentence import Sentence

from .bert import is_encoder
from .chat import read_conversation
from .generation import Generator
from .prefixes import Prefixes

REPLY_TOKENS = 128
"""How long a reply may be, unless `new_tokens` is given. A plain text gets one token."""


def choose(config: Any, architecture: str) -> type["Gpt"] | None:
    """Take any decoder but one trained with another head: that would write with an output layer it never had."""
    from transformers import MODEL_FOR_CAUSAL_LM_MAPPING

    writes = architecture.partition("For")[2] in ("", "CausalLM", "ConditionalGeneration")
    decodes = type(config) in MODEL_FOR_CAUSAL_LM_MAPPING and not config.is_encoder_decoder and not is_encoder(config)
    return Gpt if decodes and writes else None


class Gpt(Generator):
    """Runs a decoder. Its target is the text and then what it wrote, so with one new token the rows are the text's."""

    maker = "AutoModelForCausalLM"
    can = Capabilities(purpose="continue", answers="continuation", accepts=tuple(BOUNDS))
    _prefixes: Prefixes | None = None

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        if self.reader.tokenizer.chat_template:
            self.can = replace(self.can, purpose="chat", chats=True)

    def keep_answers(self) -> None:
        """Also reuse what earlier Runs have read, unless the model's rotary angles depend on the text's length."""
        super().keep_answers()
        angles = str(getattr(self.module.config, "rope_parameters", ""))
        self._prefixes = None if "dynamic" in angles or "longrope" in angles else Prefixes()

    def prepare_unanswered(self, text: Any, **given: Any) -> Task:
        """Return a Task without writing. No row reads the one new token, so any will stand in for it."""
        if any(value is not None for value in given.values()):
            return self.prepare(text, **given)
        self._catch_up()
        source = self._read(text)
        return replace(self._task(source, self._prompt(source, new_tokens=1), source.ids[-1:]), prompt=None)

    def cut_cache(self, cache: Any, length: int) -> Any:
        """Return a new key-value cache with the first `length` tokens of `cache`, or None if it cannot be cut."""
        from transformers import DynamicCache, DynamicLayer

        if cache is None or any(type(layer) is not DynamicLayer for layer in cache.layers):
            return None
        return DynamicCache([(layer.keys[:, :, :length], layer.values[:, :, :length]) for layer in cache.layers])

    def _forward(self, task: Task, copies: int) -> Tensor:
        assert task.target
        now_in("decoder")
        tokens = self._ids(task.target.ids[:-1], copies)
        return self.read_on(tokens, tap("cache", None), rows=tokens.size(1) - task.first_step)

    def _read(self, text: Any) -> Sentence:
        if isinstance(text, Sentence):
            return text
        if not isinstance(text, list | tuple):
            return self.reader.read(text)[0]
        if not self.can.chats:
            raise InputError(say("chat.no_template", name=self.name))
        return read_conversation(self.reader, text)

    def _prepare(self, text: Any, **writing: Any) -> Task:
        source = self._read(text)
        return self._task(source, prompt := self._prompt(source, **writing), self.write(prompt))

    def _prompt(self, source: Sentence, **writing: Any) -> Prompt:
        room = self.reader.limit - len(source) + 1
        count, sampling = read_sampling(**{"new_tokens": min(REPLY_TOKENS, room) if source.turns else 1, **writing})
        if count > room:
            raise InputError(say("error.no_room", count=len(source), new=count, limit=self.reader.limit))
        return Prompt((), tuple(source.ids), count, self.ends, sampling, _first_step(source))

    def _task(self, source: Sentence, prompt: Prompt, answer: Sequence[int]) -> Task:
        target = self.reader.written(source, answer)
        axes = {"decoder": (target[:-1], target[:-1])}
        return Task(source, target, tuple(answer), axes, self.sizes, prompt=prompt, first_step=prompt.first_step)

    def _transcript(self, earlier: Recorder | None = None, rows: int = 0) -> Transcript:
        transcript = Transcript(self._kept_names)
        if earlier and rows:
            cache = self.cut_cache(earlier.seen.get(("decoder", None, "cache")), rows)
            if cache is not None:
                transcript.resume(earlier, rows, cache)
        return transcript

    def _read_before(self, text: Any) -> tuple[Recorder | None, int]:
        if not self._prefixes or not (first_step := _first_step(source := self._read(text))):
            return None, 0
        return self._prefixes.longest(self.version, source.ids[:first_step])

    def _finished(self, run: Run, task: Task) -> Run:
        if self._prefixes and run.kept:
            version, recorder = run.kept
            self._prefixes.add(version, recorder, task.axes["decoder"][0].ids)
        return with_notice(super()._finished(run, task), "no_template", self.can.chats and not task.source.turns)

    def _inputs(self, prompt: Prompt) -> dict[str, Tensor]:
        return {"input_ids": self._ids(prompt.start)}

    def _kind(self, path: str) -> str:
        return "decoder"


def _first_step(source: Sentence) -> int:
    """Return the first row whose logits are kept. Those of a whole long text cost a fifth of the pass, and memory."""
    return len(source) - 1 if source.turns or len(source) > SHORT_TEXT else 0
