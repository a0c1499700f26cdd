"""Runs a wrapped module."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import InputError, length_limit
from attention_lab.runners.answers import Blanks, Label, Written, with_notice
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runners.fingerprint import fingerprint
from attention_lab.runners.generating import generate
from attention_lab.runners.recording import Projection
from attention_lab.runs.intervention import Intervention, whole
from attention_lab.runs.prompt import BOUNDS, Prompt, Sampling, read_sampling
from attention_lab.runs.run import Run, Task, axes_of
from attention_lab.runs.sentence import Piece, Sentence

from .calling import Callee
from .capture import Capture
from .inputs import Input
from .outputs import Output
from .survey import Layout

PURPOSES = {"text": "text", "continuation": "continue", "label": "classifier", "blanks": "fill", "nothing": "encode"}
OWN_TOKEN = "⟨+⟩"
"""The label of a token that the model adds to the text, such as a learned [CLS]."""


class WrappedRunner(BaseRunner):
    """It keeps no answer and copies no weight, so it always shows the module as it is now. `wrap` makes one."""

    def __init__(
        self,
        callee: Callee,
        layout: Layout,
        inputs: Sequence[Input],
        output: Output,
        trial_lengths: Sequence[Sequence[int]],
        leading: int,
        labels: Sequence[str] | None,
        causal: bool | None,
        examples: Sequence[str],
    ) -> None:
        self.callee, self.layout, self.inputs, self.output = callee, layout, inputs, output
        self.trial_lengths, self.leading, self.causal, self._labels = trial_lengths, leading, causal, labels
        self.module, self.name, self.sizes = callee.module, callee.name, layout.sizes
        self.source, self.vocabulary = inputs[0], inputs[-1].vocabulary
        accepts = {"text": ("target",), "continuation": tuple(BOUNDS)}.get(output.answers, ())
        padded = len(self.source.pads) == 1 and list(self.sizes) != ["decoder"]
        self.can = Capabilities(
            purpose=PURPOSES[output.answers],
            answers=output.answers,
            accepts=accepts + (("pad_to",) if padded else ()),
            scaled=layout.scaled,
            diagnosable=True,
            patching=True,
        )
        self._ends = frozenset({self.vocabulary.roles["end"]} if "end" in self.vocabulary.roles else ())
        if self._writes:
            self.answers = Written(self.vocabulary.label)
        elif output.answers == "label":
            self.answers = Label(self.labels)
        elif output.answers == "blanks":
            self.answers = Blanks(self.labels, places=self._blanks, separator=" ", several="first_answer")
        for text in examples:
            self.source.read(text)
        self.examples = tuple(examples) or self._made_up_examples()
        """Texts that it can read. Empty if it can read any."""

    @property
    def device(self) -> torch.device:
        return self.callee.device

    @property
    def version(self) -> int:
        return hash(tuple(map(fingerprint, [self.module, *self.callee.unregistered.values()])))

    @cached_property
    def labels(self) -> Sequence[str]:  # type: ignore[override]
        if self._labels or self.can.answers not in ("label", "blanks"):
            return self._labels or ()
        if self.output.width not in (self.source.size, self.vocabulary.size):
            return [str(number) for number in range(self.output.width)]
        counts = Counter(words := [self.vocabulary.label(token) for token in range(self.output.width)])
        return [word if counts[word] == 1 else f"{word} ({token})" for token, word in enumerate(words)]

    def check(self, task: Task, intervention: Intervention) -> None:
        super().check(task, intervention)
        self.layout.check(intervention)
        if intervention.sees_future and self._writes and self.output.token_axis is None:
            raise InputError(say("wrap.last_only"))

    def projection(self, kind: str, layer: int) -> Projection:
        return self.layout.projection(kind, layer)

    def _forward(self, task: Task, copies: int) -> Tensor:
        return torch.stack([self._rows(task, copies, copy) for copy in range(copies)])

    @property
    def _writes(self) -> bool:
        return self.can.answers in ("text", "continuation")

    def _rows(self, task: Task, copies: int, copy: int) -> Tensor:
        # The tokens that the model adds by itself are not given to it.
        source = task.source.ids[self.leading : len(task.source) - self.layout.extra + self.leading]
        *before, read = [source] * (self.can.answers != "continuation") + (
            [task.target.ids[:-1]] if task.target else []
        )
        # A model that gives the last position's logits alone reads each beginning in turn. Listeners keep the last.
        counts = range(1 if self._writes and self.output.token_axis is None else len(read), len(read) + 1)
        rows = torch.cat([self._pass([*before, read[:count]], copies, copy) for count in counts])
        if rows.isnan().any():
            raise InputError(say("wrap.not_a_number"))
        extra = self.can.answers == "blanks" and len(rows) > len(read)
        return rows[self.leading : self.leading + len(read)] if extra else rows

    def _pass(self, rows: Sequence[Sequence[int]], copies: int = 1, copy: int = 0) -> Tensor:
        ids = self.callee.ids(*rows)
        with Capture(self.layout.sites, copies, copy):
            output = self.callee(*ids)
        return self.output.log_probabilities(output)

    def _blanks(self, task: Task) -> list[int]:
        """Return the masked tokens' places. With none, every token gets an answer."""
        ids = task.source.ids[self.leading : len(task.source) - self.layout.extra + self.leading]
        return [at for at, token in enumerate(ids) if token == self.vocabulary.roles.get("mask")] or [*range(len(ids))]

    def _read(self, text: str) -> Sentence:
        return self._with_own_tokens(self.source.read(text))

    def _prepare(self, text: Any, target: Any = None, pad_to: int = 0, **sampling: Any) -> Task:
        source = self.source.read(text)
        if self.can.answers == "continuation":
            return self._continuing(source, *read_sampling(**sampling))
        source = self._padded(source, pad_to)
        shown = self._with_own_tokens(source)
        if self.can.answers != "text":
            return Task(shown, None, None, dict.fromkeys(self.sizes, (shown, shown)), self.sizes)
        count = length_limit(len(source), self.inputs[1].limit) if "end" in self.vocabulary.roles else len(source)
        followed = self._own_target(source, count) if target is None else self._given_target(target)
        axes = {kind: each for kind, each in axes_of(shown, followed).items() if kind in self.sizes}
        prompt = Prompt(tuple(source.ids), (followed.ids[0],), count, self._ends)
        return Task(shown, followed, tuple(followed.ids[1:]), axes, self.sizes, prompt=prompt)

    def _continuing(self, source: Sentence, new_tokens: int, sampling: Sampling) -> Task:
        if len(source) + new_tokens - 1 > self.source.limit:
            raise InputError(say("error.no_room", count=len(source), new=new_tokens, limit=self.source.limit))
        answer = self.write(prompt := Prompt((), tuple(source.ids), new_tokens, self._ends, sampling))
        target = self.vocabulary.written(source, answer)
        return Task(source, target, answer, {"decoder": (target[:-1], target[:-1])}, self.sizes, prompt=prompt)

    def _padded(self, source: Sentence, pad_to: int) -> Sentence:
        if not 0 <= whole("pad_to", pad_to) <= self.source.limit:
            raise InputError(say("error.range", name="pad_to", value=pad_to, low=0, high=self.source.limit))
        end, label = len(source.text), self.source.vocabulary.label
        pads = tuple(Piece(pad, label(pad), end, end, special=True) for pad in self.source.pads)
        return Sentence(source.text, source.pieces + pads * (pad_to - len(source)))

    def _with_own_tokens(self, source: Sentence) -> Sentence:
        first, last = (Piece(0, OWN_TOKEN, at, at, special=True) for at in (0, len(source.text)))
        pieces = (first,) * self.leading + source.pieces + (last,) * (self.layout.extra - self.leading)
        return Sentence(source.text, pieces)

    def _own_target(self, source: Sentence, count: int) -> Sentence:
        if "start" not in self.vocabulary.roles:
            raise InputError(say("wrap.no_start"))
        begun = self.vocabulary.spell([self.vocabulary.roles["start"]])
        return self.vocabulary.written(
            begun, self.write(Prompt(tuple(source.ids), tuple(begun.ids), count, self._ends))
        )

    def _given_target(self, given: Any) -> Sentence:
        start, end = (self.vocabulary.roles.get(role) for role in ("start", "end"))
        target = self.inputs[1].read(given, "target")
        before = () if start in (None, target.ids[0]) else self.vocabulary.spell([start or 0]).pieces
        after = () if end in (None, target.ids[-1]) else self.vocabulary.written(target, [end or 0]).pieces[-1:]
        if len(pieces := before + target.pieces + after) < 2:
            raise InputError(say("wrap.no_start"))
        return Sentence(target.text, pieces)

    def _write(self, prompt: Prompt) -> list[int]:
        """Each step reads all that is written, since the model's own cache is not ours to use."""
        source, written = [prompt.source] if prompt.source else [], list[int]()
        try:
            for newest in generate(lambda tokens: self._pass([*source, tokens[0].tolist()])[-1:], prompt, self.device):
                written += newest
        except InputError:
            # It has worked for fewer tokens, so this is past the model's longest input.
            if not written:
                raise
        return written

    def _sentence(self, start: Sentence, written: Sequence[int]) -> Sentence:
        return self.vocabulary.written(start, written)

    def _spell(self, prompt: Prompt, written: Sequence[int]) -> str:
        begun = self.vocabulary.spell(prompt.start)
        before = "" if prompt.source else self.vocabulary.written(begun, []).text
        return self.vocabulary.written(begun, written).text[len(before) :]

    def _observe(self, task: Task, intervention: Intervention, details: bool, *heard: Any) -> Run:
        if details and not self.layout.detailed:
            raise InputError(say("wrap.no_details"))
        return super()._observe(task, intervention, details, *heard)

    def _finished(self, run: Run, task: Task) -> Run:
        attention = run.attention
        if any(each.weights.shape != task.shapes[kind] for kind, each in attention.items()):
            raise InputError(say("wrap.other_path"))
        if not all(np.isfinite(each.weights).all() for each in attention.values()):
            raise InputError(say("wrap.not_a_number"))
        ahead = "decoder" in attention and np.triu(attention["decoder"].mask, 1).any()
        run = with_notice(run, "no_causal_mask", bool(ahead) and not run.intervention.sees_future)
        return with_notice(run, "scrambled", bool(self.layout.scrambles))

    def _made_up_examples(self) -> tuple[str, ...]:
        vocabulary = self.source.vocabulary
        if vocabulary.reads_any_text:
            return ()
        return tuple(vocabulary.spell(self.source.ordinary(count, seed=count)).text for count in (6, 4, 7))
