"""What GPT and the encoder-decoders share: a step for the engine's generating loop, under the model's own rules."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any

import torch
from torch import Tensor

from attention_lab.model import listening, now_in, tap
from attention_lab.runners.answers import Written, with_notice
from attention_lab.runners.generating import NextLogits, generate
from attention_lab.runs.prompt import Prompt
from attention_lab.runs.run import Run, Task
from attention_lab.runs.sentence import Sentence

from .attention import passing
from .reader import Reader
from .runner import HubRunner

# A model's own settings hold where they say which tokens it may write. These would choose among the tokens, end the
# text for it, or take other steps than one token at a time.
ONE_AT_A_TIME = {"do_sample": False, "num_beams": 1, "num_return_sequences": 1, "use_cache": False} | dict.fromkeys([
    "max_new_tokens", "max_time", "stop_strings", "forced_eos_token_id", "return_dict_in_generate", "penalty_alpha",
    "guidance_scale", "prompt_lookup_num_tokens", "prefill_chunk_size", "cache_implementation",
])  # fmt: skip


class Generator(HubRunner):
    """A model that writes."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        ends = self.module.generation_config.eos_token_id
        self.ends = frozenset(ends if isinstance(ends, list) else [ends]) - {None}
        self.writer.silence(set(self.ends))
        self.answers = Written(self.writer.label)

    @property
    def writer(self) -> Reader:
        """The reader of what the decoder writes."""
        return self.reader

    def new_cache(self) -> Any:
        """Return an empty key-value cache. It drops no old key, because edits count positions from the very first."""
        from transformers import DynamicCache, EncoderDecoderCache

        if self._layout:
            # A model with no attention interface is followed a whole pass at a time.
            return None
        if "cross" in self.sizes:
            return EncoderDecoderCache(DynamicCache(), DynamicCache())
        usual = DynamicCache(config=self.module.config)
        return DynamicCache() if any(usual.is_sliding) else usual

    def read_on(self, tokens: Tensor, cache: Any, rows: int, **inputs: Any) -> Tensor:
        """Read the tokens that `cache` has not seen, or with no cache all. Return the logits of the last `rows`."""
        name = "decoder_input_ids" if "cross" in self.sizes else "input_ids"
        inputs[name] = tokens if cache is None else tokens[:, cache.get_seq_length() :]
        with listening(lambda site, x: x[:, -rows:] if site.name == "last_state" else x):
            logits = self.call(**inputs, cache=cache, use_cache=cache is not None).logits[:, -rows:].float()
        now_in("output")
        return tap("logits", logits)

    def stepper(self, cache: Any, first_rows: int = 1, **encoded: Any) -> NextLogits:
        """Return the step for `generate`. The first time, it works out the logits of `first_rows` rows."""
        rows = chain([first_rows], repeat(1))
        return lambda tokens: self.read_on(tokens, cache, next(rows), **encoded)[:, -1]

    @abstractmethod
    def _inputs(self, prompt: Prompt) -> dict[str, Tensor]:
        """Return the tokens, under the names that transformers' `generate` has for them."""

    def _write(self, prompt: Prompt) -> list[int]:
        """transformers runs the encoder and reads the model's rules, such as a ban on repeats. The loop is ours."""

        def loop(model: Any, input_ids: Tensor, logits_processor: Any, **prepared: Any) -> list[int]:
            encoded = {"encoder_outputs": prepared["encoder_outputs"]} if prompt.source else {}
            now_in("decoder")
            step = self.stepper(tap("cache", self.new_cache()), len(prompt.start) - prompt.first_step, **encoded)
            steps = generate(lambda tokens: logits_processor(tokens, step(tokens).clone()), prompt, self.device)
            return [token for (token,) in steps]

        inputs = self._inputs(prompt)
        inputs["attention_mask"] = torch.ones_like(inputs["input_ids"])
        longest = len(prompt.start) + prompt.count
        with passing(self._kinds, self._fuses):
            return self.module.generate(**inputs, **ONE_AT_A_TIME, max_length=longest, custom_generate=loop)

    def _sentence(self, start: Sentence, written: Sequence[int]) -> Sentence:
        return self.writer.written(start, written)

    def _spell(self, prompt: Prompt, written: Sequence[int]) -> str:
        return self.writer.decode(prompt.start, written)

    def _finished(self, run: Run, task: Task) -> Run:
        assert task.prompt and task.answer
        if run.intervention or task.prompt.sampling.temperature or "target" in task.keywords:
            return run
        overruled = any(step.probability < 0.99 * step.candidates[0][1] for step in run.steps[-len(task.answer) :])
        return with_notice(run, "overruled", overruled)
