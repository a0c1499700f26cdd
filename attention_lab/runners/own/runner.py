"""Runs the models of `model/`."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from attention_lab.bounds import whole_in_range
from attention_lab.model import (
    BOS,
    EOS,
    PAD,
    Classifier,
    Config,
    InputError,
    Listener,
    Tokenizer,
    Translator,
    greedy_decode,
    length_limit,
    pad_batch,
    tap,
)
from attention_lab.runners.answers import Label, Written, with_notice
from attention_lab.runners.base import BaseRunner, Rewritten
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runners.editing import Editor
from attention_lab.runners.reading import read_sentence, typed_text
from attention_lab.runners.recording import Projection, Recorder
from attention_lab.runners.transcript import Transcript
from attention_lab.runs.attention import Attention
from attention_lab.runs.prompt import Prompt
from attention_lab.runs.run import Run, Task, axes_of
from attention_lab.runs.sentence import Piece, Sentence, piece_label

from .head_start import HeadStart
from .limits import UNKNOWN, Limits, without_capitals
from .packed import checked_twin, has_hooks, steps_equal_one_pass, twin

LIKE_LENGTH = 12
"""A batch lasts as long as its longest sentence, so its lengths are all within a band of this many tokens."""


def capabilities_of(config: Config) -> Capabilities:
    return Capabilities(
        purpose="classifier" if config.labels else "translator",
        answers="label" if config.labels else "translation",
        accepts=("pad_to",) if config.labels else ("target", "pad_to"),
        languages=config.languages,
        german_prompt="" if config.languages == ("en", "de") else None,
        textbook=True,
        light=True,
        movable_positions=True,
        states=True,
        nearest_words=True,
        logit_lens=True,
        patching=True,
        attribution=True,
    )


def sizes_of(config: Config) -> dict[str, tuple[int, int]]:
    layers = {"encoder": config.encoder_layers, "decoder": config.decoder_layers, "cross": config.decoder_layers}
    return {kind: (count, config.n_heads) for kind, count in layers.items() if count}


class Runner(BaseRunner):
    """Every answer comes from the code in `model/`, `greedy_decode` included, so any change to it shows.

    `accelerate` runs that code on packed matrices. `limits` says which doubts about an answer to pass on.
    """

    module: Translator | Classifier
    _packed: Translator | Classifier | None = None
    _steps_will_do = False
    """Whether a Run may be made of the steps of writing, which spares it a pass along the answer."""

    def __init__(
        self, model: Translator | Classifier, tokenizer: Tokenizer, accelerate: bool = False, limits: Limits = UNKNOWN
    ) -> None:
        self.module = model.eval().requires_grad_(False)
        self.tokenizer, self.limits = tokenizer, limits
        self.config = config = model.config
        self._label = cache(lambda token: piece_label(tokenizer.piece(token)))
        self.can, self.sizes, self.labels = capabilities_of(config), sizes_of(config), config.labels
        self.answers = Label(config.labels) if config.labels else Written(self._label)
        self._hooked = False
        if accelerate:
            self._pack()
            self.keep_answers()

    @property
    def accelerated(self) -> bool:
        """False if the fast path was not asked for, or failed its trial."""
        return self._packed is not None

    def embeddings(self, stack: str) -> tuple[Tensor, Callable[[int], str]]:
        return self.module.embedding.table.weight, self._label

    def projection(self, kind: str, layer: int) -> Projection:
        stack, part = "encoder" if kind == "encoder" else "decoder", "cross" if kind == "cross" else "self"
        w_o: Any = self.module.get_submodule(f"{stack}.layers.{layer}.{part}_attention.w_o")
        return w_o.weight.T, w_o.bias

    @property
    def _running(self) -> Any:
        """What a pass calls. A model in training is not put into evaluation mode: its twin runs in its place."""
        if self._packed and not self._hooked and not torch.is_grad_enabled():
            return tap("model", self._packed)
        return twin(self.module) if self.module.training else self.module

    def _pack(self) -> None:
        self._packed, self._packed_version = checked_twin(self.module), self.version
        self._steps_will_do = isinstance(self._packed, Translator) and steps_equal_one_pass(self._packed)

    def _transcript(self, earlier: Recorder | None = None, rows: int = 0) -> Transcript:
        return Transcript(self._kept_names if self._steps_will_do and not self._hooked else ())

    def _write_again(self, before: Run, task: Task, editor: Editor, live: Sequence[Listener]) -> Rewritten:
        """Make the pass along the earlier answer first, since that spares the writing its first steps."""
        if self._hooked or not self._steps_will_do or editor.intervention.sees_future:
            return super()._write_again(before, task, editor, live)
        assert task.prompt and isinstance(self._packed, Translator)
        head_start = HeadStart(self._packed)
        with self._without_gradients():
            self.logits(task, editor, recorder := Recorder(*self._kept_names, "logits"), head_start)
        return Rewritten(self.write(task.prompt, editor, head_start, *live), recorder)

    def _catch_up(self) -> None:
        if self._packed and self.shared:
            version, was_hooked, self._hooked = self.version, self._hooked, has_hooks(self.module)
            if self._hooked or was_hooked or version != self._packed_version:
                self.forget()
            if version != self._packed_version:
                self._pack()
        elif not self._packed:
            super()._catch_up()

    def _forward(self, task: Task, copies: int) -> Tensor:
        source = self._batch(task.source.ids).expand(copies, -1)
        if task.target is None:
            return self._running(source)[:, None]
        return self._running(source, self._batch(task.target.ids[:-1]).expand(copies, -1))

    def _read(self, text: str) -> Sentence:
        if not self.limits.lower_capitals:
            return read_sentence(text, self.tokenizer, self.config.max_length)
        text = typed_text(text, self.config.max_length)
        lowered = read_sentence(without_capitals(text, self.tokenizer), self.tokenizer, self.config.max_length)
        return replace(lowered, text=text)

    def _prepare(self, text: str, target: str | None = None, pad_to: int = 0) -> Task:
        """`target` is a translation to follow in place of the model's own. `pad_to` pads the source, as in a batch."""
        typed = self._read(text)
        pad_to = whole_in_range("pad_to", pad_to, 0, self.config.max_length)
        pad = Piece(PAD, self.tokenizer.piece(PAD), len(typed.text), len(typed.text), special=True)
        source = Sentence(typed.text, typed.pieces + (pad,) * (pad_to - len(typed)))
        if self.labels:
            return Task(source, None, None, axes_of(source, None), self.sizes)
        if target is None:
            followed = self._sentence(typed, self.write(self._prompt(typed)))
        else:
            followed = read_sentence(target, self.tokenizer, self.config.max_length, "target")
        return self._task(source, followed)

    def _task(self, source: Sentence, followed: Sentence) -> Task:
        answer, axes = tuple(followed.ids[1:]), axes_of(source, followed)
        return Task(source, followed, answer, axes, self.sizes, prompt=self._prompt(source))

    def _prompt(self, source: Sentence) -> Prompt:
        return Prompt(tuple(source.ids), (BOS,), length_limit(len(source), self.config.max_length), frozenset([EOS]))

    def _write(self, prompt: Prompt) -> Sequence[int]:
        return greedy_decode(self._running, self._batch(prompt.source))[0]

    def _prepare_together(self, texts: Sequence[str]) -> dict[int, tuple[Task, Recorder | None]]:
        self._catch_up()
        bands: dict[int, dict[int, Sentence]] = {}
        for number, text in enumerate(texts if self._packed and self.translates else ()):
            # A text that is refused will be refused again when its turn comes.
            with suppress(InputError):
                source = self._read(text)
                bands.setdefault(len(source) // LIKE_LENGTH, {})[number] = source
        found = {}
        for sources in bands.values():
            batch = pad_batch([each.ids for each in sources.values()]).to(self.device)
            with self._without_gradients(), self._passing([heard := self._transcript()]):
                answers = greedy_decode(self._running, batch)
            for row, (number, source) in enumerate(sources.items()):
                task = self._task(source, self._sentence(source, answers[row]))
                found[number] = task, heard.joined(task, row)
        return found

    def _sentence(self, start: Sentence, written: Sequence[int]) -> Sentence:
        return Sentence.of(*self.tokenizer.write([BOS, *written]))

    def _spell(self, prompt: Prompt, written: Sequence[int]) -> str:
        return self.tokenizer.decode(written)

    def _finished(self, run: Run, task: Task) -> Run:
        if not self.limits.reads_capitals and "english_only" not in run.notices:
            run = with_notice(run, "capitals", without_capitals(task.source.text, self.tokenizer) != task.source.text)
        own = run.steps and not run.intervention and "target" not in task.keywords
        if own and run.notices.keys() <= {"cut_off"}:
            likelihood = math.prod(step.probability for step in run.steps)
            run = with_notice(run, "unsure", likelihood < self.limits.unsure_below ** len(run.steps))
        return replace(run, attention={kind: _with_real_divisor(each) for kind, each in run.attention.items()})

    def _batch(self, ids: Sequence[int]) -> Tensor:
        return torch.tensor([ids], device=self.device)


def _with_real_divisor(attention: Attention) -> Attention:
    """Return it with the divisor measured, since dropping √d_k from model/ is the first thing that a student tries."""
    if not (details := attention.details):
        return attention
    dots, scores = (float(np.abs(each).max()) for each in (details.q[0] @ details.k[0].mT, details.scores[0]))
    if not scores or math.isclose(dots / scores, details.divisor, rel_tol=0.02):
        return attention
    return replace(attention, details=replace(details, divisor=dots / scores))
