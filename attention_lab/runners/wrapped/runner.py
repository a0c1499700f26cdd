"""Runs a wrapped module."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np
import torch
from torch import Tensor, nn

from attention_lab.bounds import whole_in_range
from attention_lab.locales import say
from attention_lab.model import InputError, length_limit, tap
from attention_lab.runners.answers import AnswerType, Blanks, Label, Numbers, Written, with_notice
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runners.fingerprint import fingerprint
from attention_lab.runners.generating import generate
from attention_lab.runners.recording import Projection, Recorder
from attention_lab.runners.transcript import Transcript
from attention_lab.runs.intervention import Intervention
from attention_lab.runs.prompt import BOUNDS, Prompt, Sampling, read_sampling
from attention_lab.runs.run import SIDES, Mark, Run, Task, axes_of
from attention_lab.runs.sentence import Piece, Sentence

from .capture import Capture
from .facts import Facts
from .pictures import Patches
from .sites import NotBetweenTokens
from .states import NoStates, find_states

OWN_TOKEN = "⟨+⟩"
"""The label of a token that the model adds to the text, such as a learned [CLS]."""
_serials = itertools.count()


class _TextBlanks(Blanks):
    """The logits have no row for a token that the model adds."""

    def row_labels(self, task: Task) -> list[str]:
        return [label for label in super().row_labels(task) if label != OWN_TOKEN]


class _TextTags(_TextBlanks):
    """Each token's answer is a label, which is marked on its stretch of the text."""

    def fill(self, run: Run, task: Task, logits: Tensor) -> Run:
        filled = super().fill(run, task, logits)
        pieces = [piece for piece in task.source.pieces if piece.label != OWN_TOKEN]
        tagged = enumerate(zip((pieces[at] for at in self.rows(task)), filled.steps, strict=True))
        marks = [Mark(piece.start, piece.end, step.token, step.probability, n) for n, (piece, step) in tagged]
        return replace(filled, marks=tuple(each for each in marks if each.start < each.end), notices=run.notices)


class WrappedRunner(BaseRunner):
    """Runs the module that `wrap` opened. It copies no weight, so it always shows the module as it is now."""

    def __init__(self, facts: Facts, labels: list[str] | None, causal: bool | None, examples: list[str]) -> None:
        self.facts, self.call, self.layout, self.causal = facts, facts.call, facts.layout, causal
        self.module, self.name, self.sizes = self.call.module, self.call.name, self.layout.sizes
        self.source, self.vocabulary = facts.inputs[0], facts.inputs[-1].vocabulary
        self._patches = self.call.feed if isinstance(self.call.feed, Patches) else None
        self._ends = frozenset(token for role, token in self.vocabulary.roles.items() if role == "end")
        self._serial = next(_serials)
        """A file that is saved again can give the same weights with other code."""
        try:
            self._states = find_states(self.layout.trace, self.layout.of())
            projected = all((site.kind, site.layer) in self.layout.linears for site in self.layout.of())
            self._lacks = {} if projected else {"attribution": "no_output_matrix"}
        except NoStates as reason:
            self._states, self._lacks = {}, dict.fromkeys(("states", "logit_lens", "attribution"), reason.args[0])
        self.answers, purpose, accepts = self._answer_type(labels)
        self.labels = self.answers.names if isinstance(self.answers, Label) else labels or ()
        self._has_answer = purpose != "encode"
        padded = len(self.source.pads) == 1 and list(self.sizes) != ["decoder"] and self.call.takes != "strings"
        self.can = Capabilities(
            purpose=("picture" if facts.leading else "patches") if self._patches else purpose,
            answers=facts.output.answers,
            reads="picture" if self._patches else "text",
            accepts=accepts + (("pad_to",) if padded else ()),
            scaled=self.layout.scaled,
            diagnosable=True,
            patching=True,
            states=bool(self._states),
            nearest_words=any(width == self.source.width for *_, width in self._states.values()),
            logit_lens=self._has_answer and "logit_lens" not in self._lacks,
            attribution=self._has_answer and "attribution" not in self._lacks,
        )
        for text in examples:
            self.source.read(text)
        self.examples = tuple(examples) or self._made_up_examples()

    def _answer_type(self, labels: Sequence[str] | None) -> tuple[AnswerType, str, tuple[str, ...]]:
        """Return what its logits mean, its purpose, and the keywords that `run` then takes."""
        output, words = self.facts.output, self.vocabulary.label
        match output.answers:
            case "text":
                return Written(words), "text", ("target",)
            case "continuation":
                return Written(words), "continue", tuple(BOUNDS)
            case "number":
                return Numbers(labels or (["score"] if output.width == 1 else self._made_up_labels())), "classifier", ()
            case "label":
                return Label(labels or self._made_up_labels(), output.independent), "classifier", ()
            case "blanks":
                names = labels or self._made_up_labels()
                kind = _TextBlanks if output.over_words or self._patches else _TextTags
                blanks = kind(names, output.independent, places=self._blanks, separator=" ", several="first_answer")
                return blanks, "fill", ()
        return AnswerType(), "encode", ()

    @property
    def device(self) -> torch.device:
        return self.call.device

    @property
    def version(self) -> int:
        return hash((self._serial, *map(fingerprint, [self.module, *self.call.unregistered.values()])))

    def check(self, task: Task, intervention: Intervention) -> None:
        super().check(task, intervention)
        self.layout.check(intervention)
        if intervention.sees_future and self._gives_last_row_only:
            raise InputError(say("wrap.last_only"))

    def projection(self, kind: str, layer: int) -> Projection:
        return self.layout.projection(kind, layer)

    def require(self, ability: str) -> None:
        if (reason := self._lacks.get(ability)) and (self._has_answer or ability == "states"):
            raise InputError(say(f"lacks.{reason}", name=self.name))
        super().require(ability)

    def embeddings(self, stack: str) -> tuple[Tensor, Callable[[int], str]]:
        side = self.facts.inputs[-1 if stack == "decoder" else 0]
        if side.table is None:
            raise InputError(say("lacks.no_table", name=self.name))
        return side.table.detach().float(), side.vocabulary.label

    @property
    def _gives_last_row_only(self) -> bool:
        return self.facts.output.writes and self.facts.output.token_axis is None

    def _given(self, task: Task) -> list[int]:
        """Return the source's ids without the tokens that the model adds by itself."""
        return task.source.ids[self.facts.leading : len(task.source) - self.facts.trailing]

    def _forward(self, task: Task, copies: int) -> Tensor:
        rows = [self._given(task), task.target.ids[:-1]] if task.target else [self._given(task)]
        *source, read = rows[-self.call.inputs :]
        # A model that gives the last position's logits alone reads each beginning in turn. Listeners keep the last.
        counts = range(1 if self._gives_last_row_only else len(read), len(read) + 1)
        passes = [self._pass([*source, read[:count]], task, copy, copies) for copy in range(copies) for count in counts]
        if (logits := torch.cat(passes).unflatten(0, (copies, -1))).isnan().any():
            raise InputError(say("wrap.not_a_number"))
        return logits

    def _pass(self, rows: Sequence[Sequence[int]], task: Task | None = None, copy: int = 0, copies: int = 1) -> Tensor:
        """Call the module on one of the `copies` that the listeners expect, and return its logits as [row, choice]."""
        lengths = {"source": self.facts.leading + len(rows[0]) + self.facts.trailing, "target": len(rows[-1])}

        def show(kind: str, name: str, x: Tensor) -> Tensor:
            """The listeners get every copy, and none of the padding that fills a fixed length."""
            if copies == 1 and not self.call.fixed:
                return tap(name, x)
            queries, keys = (slice(lengths[side] if self.call.fixed else None) for side in SIDES[kind])
            axes = {"k": (keys,), "v": (keys,), "q": (queries,), "heads": (queries,), "state": (queries,)}
            real = (slice(None),) * (x.ndim - 2) + axes.get(name, (queries, keys))
            whole = x.clone()
            whole[real] = tap(name, torch.cat([x[real]] * copies))[copy]
            return whole

        inputs = [task.inputs["pixels"].to(self.device)] if task and task.picture else self.call.ids(*rows)
        output = Capture(self.layout.sites, states=self._states, show=show).run(self.call, *inputs)
        return self.facts.rows_of_text(self.facts.output.logits(output), len(rows[-1]))

    def _blanks(self, task: Task) -> list[int]:
        """Return the masked tokens' places. With none, every token but added padding gets an answer."""
        ids = self._given(task)
        masked = [at for at, token in enumerate(ids) if token == self.vocabulary.roles.get("mask")]
        pad = self.call.pads[0] if "pad_to" in task.keywords or self.facts.reads_padding else None
        return masked or [at for at, token in enumerate(ids) if token != pad]

    def _read(self, text: Any, pad_to: int = 0) -> Sentence:
        read = self._patches.sentence if self._patches else self.source.read(text)
        whole_in_range("pad_to", pad_to, 0, self.source.limit)
        if self.facts.reads_padding:
            pad_to = self.source.limit + self.layout.extra - self.facts.leading - self.facts.trailing
        # A module that reads strings adds its special tokens itself.
        plain = tuple(each for each in read.pieces if not each.special)
        pieces = plain if plain and self.call.takes == "strings" else read.pieces
        end = len(read.text)
        pad = self.call.pads[0] or 0
        pieces += (Piece(pad, self.source.vocabulary.label(pad), end, end, special=True),) * (pad_to - len(pieces))
        first, last = (Piece(0, OWN_TOKEN, at, at, special=True) for at in (0, end))
        return Sentence(read.text, (first,) * self.facts.leading + pieces + (last,) * self.facts.trailing)

    def _prepare(self, text: Any, target: Any = None, pad_to: int = 0, **sampling: Any) -> Task:
        source = self._read(text, pad_to)
        task = Task(source, None, None, dict.fromkeys(self.sizes, (source, source)), self.sizes)
        if self._patches:
            pixels, picture = self._patches.read(text)
            return replace(task, inputs={"pixels": pixels}, picture=replace(picture, first=self.facts.leading))
        if self.call.inputs == 2:
            return self._translating(source, self._given(task), target)
        return self._continuing(source, *read_sampling(**sampling)) if self.facts.output.writes else task

    def _continuing(self, source: Sentence, new_tokens: int, sampling: Sampling) -> Task:
        if len(source) + new_tokens - 1 > self.source.limit:
            raise InputError(say("error.no_room", count=len(source), new=new_tokens, limit=self.source.limit))
        answer = self.write(prompt := Prompt((), tuple(source.ids), new_tokens, self._ends, sampling))
        target = self.vocabulary.written(source, answer)
        return Task(source, target, answer, {"decoder": (target[:-1], target[:-1])}, self.sizes, prompt=prompt)

    def _translating(self, source: Sentence, ids: Sequence[int], given: Any) -> Task:
        start, end = (self.vocabulary.roles.get(role) for role in ("start", "end"))
        begun = self.vocabulary.spell([] if start is None else [start])
        count = len(ids) if end is None else length_limit(len(ids), self.facts.inputs[1].limit)
        prompt = Prompt(tuple(ids), tuple(begun.ids), count, self._ends)
        if given is None:
            target = self.vocabulary.written(begun, self.write(prompt)) if begun else begun
        else:
            target = self.facts.inputs[1].read(given, "target")
            after = () if end is None or end == target.ids[-1] else self.vocabulary.written(target, [end]).pieces[-1:]
            target = Sentence(target.text, (() if start == target.ids[0] else begun.pieces) + target.pieces + after)
        if len(target) < 2:
            raise InputError(say("wrap.no_start"))
        axes = {kind: each for kind, each in axes_of(source, target).items() if kind in self.sizes}
        prompt = replace(prompt, start=(target.ids[0],))
        return Task(source, target, tuple(target.ids[1:]), axes, self.sizes, prompt=prompt)

    def _write(self, prompt: Prompt) -> list[int]:
        """Each step reads all that is written, since the model's own cache is not ours to use."""
        source = [prompt.source] if prompt.source else []
        written = list[int]()
        try:
            for newest in generate(lambda tokens: self._pass([*source, tokens[0].tolist()])[-1:], prompt, self.device):
                written += newest
        except InputError:
            # It has worked for fewer tokens, so this is past the model's longest input.
            if not written:
                raise
        return written

    def _transcript(self, earlier: Recorder | None = None, rows: int = 0) -> Transcript:
        """Each step of writing has whole maps, which would fill the memory if they were all kept."""
        return Transcript(())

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
        unknown = self._unknown_words(task)
        if any(each.weights.shape != task.shapes[kind] for kind, each in attention.items()):
            raise InputError(say("wrap.other_path"))
        if not all(np.isfinite(each.weights).all() for each in attention.values()):
            raise InputError(say("wrap.not_a_number"))
        ahead = "decoder" in attention and np.triu(attention["decoder"].mask, 1).any()
        run = with_notice(run, "no_causal_mask", bool(ahead) and not run.intervention.sees_future)
        run = with_notice(run, "outside_vocabulary", bool(unknown), words=", ".join(unknown[:8]))
        run = with_notice(run, "plain_pixels", bool(self._patches and not self._patches.transform))
        run = with_notice(run, "padded", self.facts.reads_padding, length=self.source.limit)
        return with_notice(run, "scrambled", bool(self.layout.scrambles))

    def _unknown_words(self, task: Task) -> list[str]:
        """Return the words that were typed, and that the model reads as its token for any unknown word."""
        typed = [task.source, task.target] if task.target and "target" in task.keywords else [task.source]
        words = (
            word
            for side, text in zip(self.facts.inputs, typed, strict=False)
            for piece in text.pieces
            if piece.id == side.vocabulary.roles.get("unknown")
            and (word := text.text[piece.start : piece.end]) not in ("", piece.label)
        )
        return list(dict.fromkeys(words))

    def _made_up_labels(self) -> list[str]:
        output = self.facts.output
        choices = max(output.width, 2)
        counts = Counter(words := [*map(self.vocabulary.label if output.over_words else str, range(choices))])
        return [word if counts[word] == 1 else f"{word} ({token})" for token, word in enumerate(words)]

    def _made_up_examples(self) -> tuple[str, ...]:
        source = self.source
        counts = () if source.vocabulary.reads_any_text or self._patches else (6, 4, 7)
        return tuple(source.vocabulary.spell(source.ordinary(n, seed=n)).text for n in counts if n <= source.limit)


class Undrawable(BaseRunner):
    """A module whose attention is not between its tokens. It has no maps to draw, but `diagnose` can name its bug."""

    can = Capabilities(purpose="encode", answers="nothing", diagnosable=True)

    def __init__(self, module: nn.Module, flaw: NotBetweenTokens) -> None:
        self.module, self.flaw = module, flaw
        self.sizes = {}

    @property
    def version(self) -> int:
        """Its bug is in its code, whatever its weights are."""
        return hash((self.flaw.form, self.flaw.line))

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(str(self.flaw))

    prepare = require = _prepare = _forward = projection = _refuse
