"""Runs a wrapped module."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from attention_lab.bounds import whole_in_range
from attention_lab.locales import say
from attention_lab.model import InputError, length_limit
from attention_lab.runners.answers import Blanks, Label, Numbers, Written, with_notice
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runners.fingerprint import fingerprint
from attention_lab.runners.generating import generate
from attention_lab.runners.recording import Projection
from attention_lab.runs.intervention import Intervention
from attention_lab.runs.prompt import BOUNDS, Prompt, Sampling, read_sampling
from attention_lab.runs.run import Run, Task, axes_of
from attention_lab.runs.sentence import Piece, Sentence

from .capture import Capture
from .opening import Opened
from .pictures import Patches
from .stream import Address, NoStates, StatePlace, States, find_states
from .survey import Layout
from .tapping import Tapping

PURPOSES = {
    "number": "classifier",
    "text": "text",
    "continuation": "continue",
    "label": "classifier",
    "blanks": "fill",
    "nothing": "encode",
}
OWN_TOKEN = "⟨+⟩"
"""The label of a token that the model adds to the text, such as a learned [CLS]."""
_serials = itertools.count()


class WrappedRunner(BaseRunner):
    """Runs the module that `wrap` opened. It copies no weight, so it always shows the module as it is now."""

    def __init__(
        self, opened: Opened, labels: Sequence[str] | None, causal: bool | None, examples: Sequence[str]
    ) -> None:
        self.callee, self.layout, self.inputs, self.output = opened.callee, opened.layout, opened.inputs, opened.output
        self.trial_lengths, self.leading, self.trailing = opened.lengths, opened.leading, opened.trailing
        self.causal, self._labels, self._reads_padding = causal, labels, opened.reads_padding
        self.module, self.name, self.sizes = self.callee.module, self.callee.name, self.layout.sizes
        self.source, self.vocabulary = self.inputs[0], self.inputs[-1].vocabulary
        self._patches = self.callee.feed if isinstance(self.callee.feed, Patches) else None
        self._serial = next(_serials)
        """A file that is saved again can give the same weights with other code."""
        self._states, self._lacks = find_abilities(self.layout)
        answers = self.output.answers
        accepts = {"text": ("target",), "continuation": tuple(BOUNDS)}.get(answers, ())
        padded = len(self.source.pads) == 1 and list(self.sizes) != ["decoder"] and not self.callee.takes_strings
        self.can = Capabilities(
            purpose=("picture" if self.leading else "patches") if self._patches else PURPOSES[answers],
            answers=answers,
            reads="picture" if self._patches else "text",
            accepts=accepts + (("pad_to",) if padded else ()),
            scaled=self.layout.scaled,
            diagnosable=True,
            patching=True,
            states=bool(self._states),
            nearest_words=not self._patches and any(each.width == self.source.width for each in self._states.values()),
            logit_lens=bool(self._states) and answers != "nothing",
            attribution="attribution" not in self._lacks and answers != "nothing",
        )
        self._ends = frozenset({self.vocabulary.roles["end"]} if "end" in self.vocabulary.roles else ())
        if self._writes:
            self.answers = Written(self.vocabulary.label)
        elif answers == "number":
            self.answers = Numbers(["score"])
        elif answers == "label":
            self.answers = Label(self.labels)
        elif answers == "blanks":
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
        return hash((self._serial, *map(fingerprint, [self.module, *self.callee.unregistered.values()])))

    @cached_property
    def labels(self) -> Sequence[str]:  # type: ignore[override]
        if self._labels or self.can.answers not in ("label", "blanks"):
            return self._labels or ()
        if self._patches or self.output.width not in (self.source.size, self.vocabulary.size):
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

    def require(self, ability: str) -> None:
        if (reason := self._lacks.get(ability)) and (self.can.answers != "nothing" or ability == "states"):
            raise InputError(say(f"lacks.{reason}", name=self.name))
        super().require(ability)

    def embeddings(self, stack: str) -> tuple[Tensor, Callable[[int], str]]:
        side = self.inputs[-1 if stack == "decoder" else 0]
        if side.table is None:
            raise InputError(say("lacks.no_table", name=self.name))
        return side.table.detach().float(), side.vocabulary.label

    def rows_of_text(self, rows: Tensor, length: int) -> Tensor:
        """Leave out the output's rows for the model's own tokens, and for the padding up to its fixed length."""
        if self.output.token_axis is None:
            return rows
        own = self.callee.inputs == 1 and len(rows) > (
            self.callee.fixed[0] if self.callee.fixed and self.layout.extra else length
        )
        return rows[self.leading * own :][:length]

    def _forward(self, task: Task, copies: int) -> Tensor:
        return torch.stack([self._rows(task, copies, copy) for copy in range(copies)])

    @property
    def _writes(self) -> bool:
        return self.can.answers in ("text", "continuation")

    def _given(self, task: Task) -> list[int]:
        """Return the source's ids without the tokens that the model adds by itself."""
        return task.source.ids[self.leading : len(task.source) - self.trailing]

    def _rows(self, task: Task, copies: int, copy: int) -> Tensor:
        *before, read = [self._given(task)] * (self.can.answers != "continuation") + (
            [task.target.ids[:-1]] if task.target else []
        )
        # A model that gives the last position's logits alone reads each beginning in turn. Listeners keep the last.
        counts = range(1 if self._writes and self.output.token_axis is None else len(read), len(read) + 1)
        rows = torch.cat(
            [self._pass([*before, read[:count]], copies, copy, task.inputs.get("pixels")) for count in counts]
        )
        if rows.isnan().any():
            raise InputError(say("wrap.not_a_number"))
        return rows

    def _pass(
        self, rows: Sequence[Sequence[int]], copies: int = 1, copy: int = 0, pixels: Tensor | None = None
    ) -> Tensor:
        """Call the module once, and return its logits as [row, choice]."""
        inputs = self.callee.ids(*rows) if pixels is None else [pixels.to(self.device)]
        lengths = {"source": self.leading + len(rows[0]) + self.trailing, "target": len(rows[-1])}
        tapping = Tapping(copies, copy, lengths if self.callee.fixed else {})
        with (
            Capture(self.layout.sites, tapping=tapping),
            States(self._states, tapping) if self._states else nullcontext(),
        ):
            output = self.callee(*inputs)
        return self.rows_of_text(self.output.logits(output), len(rows[-1]))

    def _blanks(self, task: Task) -> list[int]:
        """Return the masked tokens' places. With none, every token gets an answer."""
        ids = self._given(task)
        return [at for at, token in enumerate(ids) if token == self.vocabulary.roles.get("mask")] or [*range(len(ids))]

    def _read(self, text: str) -> Sentence:
        return self._with_own_tokens(self._padded(self._tokens(text), 0))

    def _tokens(self, text: Any) -> Sentence:
        """A module that reads strings adds its special tokens itself."""
        read = self.source.read(text)
        plain = tuple(piece for piece in read.pieces if not piece.special)
        return Sentence(read.text, plain) if self.callee.takes_strings and plain else read

    def _prepare(self, text: Any, target: Any = None, pad_to: int = 0, **sampling: Any) -> Task:
        if self._patches:
            pixels, picture = self._patches.read(text)
            shown = self._with_own_tokens(self._patches.sentence)
            return Task(
                shown,
                None,
                None,
                {"encoder": (shown, shown)},
                self.sizes,
                {"pixels": pixels},
                replace(picture, first=self.leading),
            )
        source = self._tokens(text)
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
        whole_in_range("pad_to", pad_to, 0, self.source.limit)
        end, label = len(source.text), self.source.vocabulary.label
        if self._reads_padding:
            pad_to = self.source.limit + self.layout.extra - self.leading - self.trailing
        pad = self.callee.pads[0] or 0
        return Sentence(
            source.text, source.pieces + (Piece(pad, label(pad), end, end, special=True),) * (pad_to - len(source))
        )

    def _with_own_tokens(self, source: Sentence) -> Sentence:
        first, last = (Piece(0, OWN_TOKEN, at, at, special=True) for at in (0, len(source.text)))
        pieces = (first,) * self.leading + source.pieces + (last,) * self.trailing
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
        run = with_notice(
            run, "outside_vocabulary", bool(unknown := self._unknown_words(task)), words=", ".join(unknown)
        )
        run = with_notice(run, "plain_pixels", bool(self._patches and not self._patches.transform))
        run = with_notice(run, "padded", self._reads_padding, length=self.source.limit)
        return with_notice(run, "scrambled", bool(self.layout.scrambles))

    def _unknown_words(self, task: Task) -> list[str]:
        """Return the words that were typed, and that the model reads as its token for any unknown word."""
        typed = zip(self.inputs, (task.source, task.target if "target" in task.keywords else None), strict=False)
        words = [
            text.text[piece.start : piece.end]
            for side, text in typed
            for piece in (text.pieces if text else ())
            if piece.id == side.vocabulary.roles.get("unknown")
            and text
            and text.text[piece.start : piece.end] not in ("", piece.label)
        ]
        return list(dict.fromkeys(words))[:8]

    def _made_up_examples(self) -> tuple[str, ...]:
        vocabulary = self.source.vocabulary
        if vocabulary.reads_any_text or self._patches:
            return ()
        return tuple(
            vocabulary.spell(self.source.ordinary(count, seed=count)).text
            for count in (6, 4, 7)
            if count <= self.source.limit
        )


def find_abilities(layout: Layout) -> tuple[dict[Address, StatePlace], dict[str, str]]:
    """Return where the states are, and for each ability that the model lacks, the name of the reason."""
    try:
        states = find_states(layout.made, layout.of())
    except NoStates as reason:
        return {}, dict.fromkeys(("states", "logit_lens", "attribution"), reason.args[0])
    projected = all((site.kind, site.layer) in layout.linears for site in layout.of())
    return states, {} if projected else {"attribution": "no_output_matrix"}
