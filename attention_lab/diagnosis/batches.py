"""Whether a sentence gets the same answer in a batch as it gets alone."""

from collections.abc import Iterator

import torch
from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.wrapped.lines import Line
from attention_lab.runners.wrapped.operations import Repeatable
from attention_lab.runners.wrapped.trace import SOURCE, TARGET

from .findings import Finding, Note
from .grid import Grid
from .subject import Results, Subject, moved


class TrialBatch:
    """`count` sentences. If their lengths are `unequal`, up to two tokens of each are padding."""

    def __init__(self, subject: Subject, count: int, unequal: bool) -> None:
        self.subject, self.count = subject, count
        self.ids = list[Tensor]()
        padding = [unequal * (at % 3) for at in range(count)]
        self.lengths = [len(subject.rows[0]) - each for each in padding]
        for side, row in zip(subject.facts.inputs, subject.rows, strict=True):
            ids = torch.tensor([side.ordinary(len(row), seed=10 + at) for at in range(count)])
            for sentence, cut in zip(ids, padding, strict=True):
                sentence[len(row) - cut :] = side.pads[0] if side.pads else int(sentence[-1])
            self.ids.append(ids.to(subject.call.device))

    def output(self, sentence: int | None = None) -> Tensor:
        """Return the output for the whole batch, or for one of its sentences alone."""
        some = slice(None) if sentence is None else slice(sentence, sentence + 1)
        with Repeatable():
            return self.subject.call(*(each[some] for each in self.ids), lengths=self.lengths[some])

    def effects(self) -> Tensor:
        """Return [sentence, row]: how far the batch moves each row of each sentence's output, padding aside."""
        together, alone = self.output(), [self.output(at) for at in range(self.count)]
        real = max(1, len(self.subject.rows[-1]) - 2)

        def rows(outputs: list[Tensor]) -> Tensor:
            return torch.stack([self.subject.facts.output.rows(each.nan_to_num(0, 0, 0))[:real] for each in outputs])

        if not (found := [moved(rows(alone), rows(parts)) for parts in self._by_sentence(together, alone[0])]):
            raise InputError(say("remark.batch_shape", shape=list(together.shape), count=self.count))
        return min(found, key=lambda each: float(each.max()))

    def first_line_that_differs(self, sentence: int) -> Line | None:
        with Results() as together:
            self.output()
        with Results() as alone:
            self.output(sentence)
        for (all_of_them, line), (one, _) in zip(together.made, alone.made, strict=False):
            least = 1e-3 * float(one.nan_to_num(0, 0, 0).clamp(-100, 100).abs().max()) if one.numel() else 0
            ways = [parts[sentence] for parts in self._by_sentence(all_of_them, one)]
            if ways and not any(torch.allclose(one, each, rtol=1e-3, atol=least, equal_nan=True) for each in ways):
                return line
        return None

    def _by_sentence(self, together: Tensor, one: Tensor) -> list[list[Tensor]]:
        """Return each way to part a batch's tensor. An axis that holds more than the batch may run in either order."""
        axis = next((axis for axis, size in enumerate(one.shape[: together.ndim]) if size != together.size(axis)), 0)
        if not together.ndim or together.numel() != self.count * one.numel() or together.size(axis) % self.count:
            return []
        ways = together.chunk(self.count, axis), together.unflatten(axis, (-1, self.count)).unbind(axis + 1)
        return [[each.reshape(one.shape) for each in parts] for parts in ways]


def batch_mixed(subject: Subject) -> Iterator[Finding | Note]:
    """Each sentence is compared with itself alone under the same padding, so a leak of padding is not blamed here."""
    failures = []
    # A mask with no axis for the heads runs only on a batch that has a sentence for each head.
    for count in dict.fromkeys((3, max(len(subject.layout.of()[0].heads), 2))):
        batch = TrialBatch(subject, count, unequal=subject.model.can.reads == "text")
        try:
            effects = batch.effects()
        except InputError as error:
            failures.append(Note("no_batch", {"error": error}))
            continue
        if effects.max() > subject.noticeable:
            yield _finding(subject, batch, effects)
            return
        break
    yield from failures[:1]


def _finding(subject: Subject, batch: TrialBatch, effects: Tensor) -> Finding:
    line = batch.first_line_that_differs(int(effects.amax(dim=1).argmax()))
    values = {"by": float(effects.max()), "count": batch.count}
    picture = Grid.of("batch", effects, effects > subject.noticeable)
    if TrialBatch(subject, batch.count, unequal=False).effects().max() > subject.noticeable:
        return Finding("batch_mixed", "batch_any", values, line, picture)
    if subject.call.takes == "strings":
        # Such a module pads a batch itself, and a sentence alone not at all.
        return Finding("padding_leaks", "batch_unequal", values, line, picture)
    tiled = next((step.line for step in subject.trace.named("repeat", "tile") if step.origin <= SOURCE | TARGET), None)
    return Finding("batch_mixed", "batch_unequal", values, tiled or line, picture, "tiled" if tiled else "mask_axes")
