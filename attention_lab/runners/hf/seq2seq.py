"""Encoder-decoders, which read one text and write another: T5, BART and Marian."""

import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from torch import Tensor

from attention_lab.model import length_limit
from attention_lab.runners.answers import with_notice
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runs.prompt import Prompt
from attention_lab.runs.run import Run, Task, axes_of
from attention_lab.runs.sentence import Piece, Sentence

from .generation import Generator
from .layers import tap_positions
from .reader import MarianReader, Reader

# Marian's tokenizer asks for this package when it is loaded, and then never uses it.
warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")

LONGEST_ANSWER = 128
T5_TASKS = r"(cola|sst2|mrpc|qqp|stsb|mnli|qnli|rte|cb|copa|multirc|record|wic|wsc|question)\b[\w ]*:"
"""The prefixes of GLUE, SuperGLUE and SQuAD, which T5 learned and its config does not list."""


def choose(config: Any, architecture: str) -> type["Seq2Seq"] | None:
    writes = config.is_encoder_decoder and re.search(r"(ForConditionalGeneration|(?<!Encoder)Model|^)$", architecture)
    return {"t5": T5, "mt5": T5, "bart": Bart, "marian": Marian}.get(config.model_type) if writes else None


class Seq2Seq(Generator):
    maker = "AutoModelForSeq2SeqLM"

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        if self.can.movable_positions:
            for stack in (self.module.get_encoder(), self.module.get_decoder()):
                stack.embed_positions.register_forward_hook(tap_positions)

    def _forward(self, task: Task, copies: int) -> Tensor:
        assert task.target
        source, read = self._ids(task.source.ids, copies), self._ids(task.target.ids[:-1], copies)
        return self.call(input_ids=source, decoder_input_ids=read, use_cache=False).logits

    def embeddings(self, stack: str) -> tuple[Tensor, Callable[[int], str]]:
        part, reader = (
            (self.module.get_encoder(), self.reader) if stack == "encoder" else (self.module.get_decoder(), self.writer)
        )
        return part.embed_tokens.weight, reader.label

    def _prepare(self, text: str, target: str | None = None) -> Task:
        source, _ = self.reader.read(text)
        first, settings = self._first, self.module.generation_config
        start = Sentence("", (Piece(first, self.writer.label(first), 0, 0, special=True),))
        # A summariser may be told to write more tokens than a short text has.
        least = settings.min_new_tokens or settings.min_length or 0
        count = length_limit(len(source) + least, min(LONGEST_ANSWER, self.writer.limit))
        prompt = Prompt(tuple(source.ids), (first,), count, self.ends)
        if target is None:
            followed = self.writer.written(start, self.write(prompt))
        else:
            given, _ = self.writer.read(target, role="target")
            followed = Sentence(given.text, start.pieces + given.pieces)
        return Task(source, followed, tuple(followed.ids[1:]), axes_of(source, followed), self.sizes, prompt=prompt)

    @property
    def _first(self) -> int:
        settings = self.module.generation_config
        return settings.bos_token_id if settings.decoder_start_token_id is None else settings.decoder_start_token_id

    def _inputs(self, prompt: Prompt) -> dict[str, Tensor]:
        return {"input_ids": self._ids(prompt.source), "decoder_input_ids": self._ids(prompt.start)}

    def _kind(self, path: str) -> str:
        parts = set(path.split("."))
        return (
            "encoder" if "encoder" in parts else "cross" if parts & {"EncDecAttention", "encoder_attn"} else "decoder"
        )

    def _trial_inputs(self) -> Mapping[str, Any]:
        return {**super()._trial_inputs(), "decoder_input_ids": self._ids([self._first, 1, 2])}


class T5(Seq2Seq):
    can = Capabilities(
        purpose="text", answers="text", accepts=("target",), scaled=False, german_prompt="translate English to German: "
    )

    def _finished(self, run: Run, task: Task) -> Run:
        config, text = self.module.config, task.source.text
        tasks = (getattr(config, "task_specific_params", None) or {}).values()
        prefixes = [each["prefix"].strip() for each in tasks if each.get("prefix")]
        named = re.match(rf"(?i)\s*({'|'.join([T5_TASKS, *map(re.escape, prefixes)])})", text) or "<extra_id_" in text
        # Flan-T5, which has gated layers, lists the same prefixes but takes instructions in any words.
        needed = bool(prefixes) and not config.is_gated_act and not named
        run = super()._finished(run, task)
        return with_notice(run, "no_prefix", needed, prefixes=", ".join(f'"{each}"' for each in prefixes))


class Bart(Seq2Seq):
    can = Capabilities(purpose="rewrite", answers="text", accepts=("target",), movable_positions=True)


class Marian(Seq2Seq):
    can = Capabilities(purpose="translator", answers="translation", accepts=("target",), movable_positions=True)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        tokenizer = self.reader.tokenizer
        # A model for many languages names their group, such as "zle" or "ROMANCE".
        pair = tuple(getattr(tokenizer, name, None) or "" for name in ("source_lang", "target_lang"))
        if all(len(code) == 2 for code in pair):
            self.can = replace(self.can, languages=pair, german_prompt="" if pair == ("en", "de") else None)

    @cached_property
    def writer(self) -> Reader:
        if not isinstance(self.reader, MarianReader):
            return self.reader
        size = self.module.config.decoder_vocab_size
        return MarianReader(self.reader.tokenizer, self.reader.limit, self.name, size, target=True)

    def _reader(self, tokenizer: Any, limit: int) -> Reader:
        from transformers import MarianTokenizer

        if not isinstance(tokenizer, MarianTokenizer):
            return super()._reader(tokenizer, limit)
        return MarianReader(tokenizer, limit, self.name, self.module.config.vocab_size)

    def _finished(self, run: Run, task: Task) -> Run:
        codes = getattr(self.reader.tokenizer, "supported_language_codes", [])
        needed = len(codes) > 1 and not task.source.text.startswith(tuple(codes))
        listed = " ".join([*codes[:12], *["…"][: len(codes) > 12]])
        return with_notice(super()._finished(run, task), "no_language", needed, codes=listed)
