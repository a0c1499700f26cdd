"""Runs the models of `model/`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import torch
from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import (
    BOS,
    EOS,
    NO_PROBE,
    PAD,
    Classifier,
    InputError,
    Probe,
    Tokenizer,
    Translator,
    greedy_decode,
    length_limit,
)

from .collect import collect_attention, collect_steps
from .edit_probe import EditProbe
from .intervention import Intervention, whole
from .ranges import Shape, check_intervention
from .reading import has_foreign_script, read_sentence
from .run import Run
from .sentence import Piece, Sentence

UNEDITED = Intervention()


@dataclass(frozen=True)
class Task:
    """What a forward pass reads, and the answer that it is scored on."""

    source: Sentence
    target: Sentence | None
    answer: tuple[int, ...]
    """The target's tokens after <s>, or the index of the unedited label."""
    shapes: Mapping[str, Shape]


class Runner:
    """Safe to share between threads: all that it keeps is a bounded cache of unedited answers."""

    def __init__(self, model: Translator | Classifier, tokenizer: Tokenizer) -> None:
        self.model = model.eval().requires_grad_(False)
        self.tokenizer = tokenizer
        self.config = model.config
        self.device = model.embedding.table.weight.device
        self._unedited_answer = lru_cache(maxsize=2048)(self._answer)

    @property
    def translates(self) -> bool:
        return isinstance(self.model, Translator)

    def run(
        self,
        text: str,
        intervention: Intervention | None = None,
        *,
        target: str | None = None,
        pad_to: int = 0,
        details: bool = False,
    ) -> Run:
        """`target` is a translation to follow instead of the model's own. `pad_to` pads the source to that
        many tokens, as a longer neighbour in a batch would. `details` keeps Q, K, V, scores and the rest.
        """
        intervention = UNEDITED if intervention is None else intervention
        task = self.prepare(text, target=target, pad_to=pad_to)
        check_intervention(task.shapes, intervention)
        before = self._observe(task, UNEDITED, details)
        if not intervention:
            return before
        after = replace(self._observe(task, intervention, details), before=before)
        if task.target is None:
            return after
        written = self._translate_edited(task, intervention)
        notices = {name: notice for name, notice in after.notices.items() if name != "cut_off"}
        return replace(after, output=self.tokenizer.decode(written), notices=notices | _cut_off(written))

    def prepare(self, text: str, *, target: str | None = None, pad_to: int = 0) -> Task:
        source = read_sentence(text, self.tokenizer, self.config.max_length)
        pad_to = whole("pad_to", pad_to)
        if not 0 <= pad_to <= self.config.max_length:
            raise InputError(say("error.range", name="pad_to", value=pad_to, low=0, high=self.config.max_length))
        if target is not None and not self.translates:
            raise InputError(say("error.no_target"))
        followed: Sentence | None
        if target is not None:
            followed = read_sentence(target, self.tokenizer, self.config.max_length, "target")
            answer = tuple(followed.ids[1:])
        else:
            answer = self._unedited_answer(tuple(source.ids))
            followed = Sentence.of(*self.tokenizer.write([BOS, *answer])) if self.translates else None
        pad = Piece(PAD, self.tokenizer.piece(PAD), len(source.text), len(source.text), special=True)
        source = Sentence(source.text, source.pieces + (pad,) * (pad_to - len(source)))
        return Task(source, followed, answer, self._shapes(len(source), len(answer)))

    def log_probabilities(self, task: Task, probe: Probe, copies: int = 1) -> Tensor:
        """One teacher-forced pass: [copy, step, token or label]. A classifier has one step."""
        source = self._batch(task.source.ids).expand(copies, -1)
        if task.target is None:
            return self.model(source, probe).log_softmax(dim=-1)[:, None]
        return self.model(source, self._batch(task.target.ids[:-1]).expand(copies, -1), probe).log_softmax(dim=-1)

    def _observe(self, task: Task, intervention: Intervention, details: bool) -> Run:
        probe = EditProbe(intervention, task.shapes, self.device, record=True)
        with torch.no_grad():
            probabilities = self.log_probabilities(task, probe)[0].exp().cpu()
        axes = {"encoder": (task.source, task.source)}
        if task.target is not None:
            axes |= {"decoder": (task.target[:-1], task.target[:-1]), "cross": (task.target[:-1], task.source)}
        attention = {kind: collect_attention(self.model, probe, kind, *axes[kind], details) for kind in axes}

        applies = {
            "english_only": self.config.languages[:1] == ("en",) and has_foreign_script(task.source.text),
            "blind_row": any(not each.mask.any(axis=-1).all() for each in attention.values()),
            "sees_future": intervention.sees_future,
            "surprise": bool(intervention.positions_off) or not intervention.scaling or intervention.temperature != 1,
        }
        run = Run(
            output="",
            source=task.source,
            target=task.target,
            attention=attention,
            notices={name: say(f"notice.{name}") for name, holds in applies.items() if holds},
            intervention=intervention,
            tensors={site: seen.cpu().numpy().copy() for site, seen in probe.seen.items()} if details else {},
        )
        if task.target is None:
            by_label = dict(zip(self.config.labels, probabilities[0].tolist(), strict=True))
            return replace(run, output=max(by_label, key=by_label.__getitem__), probabilities=by_label)
        steps = collect_steps(probabilities, task.target[1:], self.tokenizer)
        return replace(run, output=task.target.text, steps=steps, notices={**run.notices, **_cut_off(task.answer)})

    @torch.no_grad()
    def _answer(self, source: tuple[int, ...]) -> tuple[int, ...]:
        if isinstance(self.model, Translator):
            return tuple(greedy_decode(self.model, self._batch(source), NO_PROBE)[0])
        return (int(self.model(self._batch(source)).argmax()),)

    def _translate_edited(self, task: Task, intervention: Intervention) -> list[int]:
        assert isinstance(self.model, Translator)
        steps = max(len(task.answer), length_limit(len(task.source), self.config.max_length))
        probe = EditProbe(intervention.while_writing, self._shapes(len(task.source), steps), self.device)
        return greedy_decode(self.model, self._batch(task.source.ids), probe, guess=task.answer[:-1])[0]

    def _shapes(self, source: int, target: int) -> dict[str, Shape]:
        config = self.config
        shapes = {"encoder": Shape(config.encoder_layers, config.n_heads, source, source)}
        if self.translates:
            shapes["decoder"] = Shape(config.decoder_layers, config.n_heads, target, target)
            shapes["cross"] = Shape(config.decoder_layers, config.n_heads, target, source)
        return shapes

    def _batch(self, ids: Sequence[int]) -> Tensor:
        return torch.tensor([ids], device=self.device)


def _cut_off(written: Sequence[int]) -> dict[str, str]:
    return {} if written[-1] == EOS else {"cut_off": say("notice.cut_off", count=len(written))}
