"""Whether a sentence gets the same answer in a batch as it gets alone."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.wrapped.lines import Line
from attention_lab.runners.wrapped.operations import Repeatable

from .findings import Finding, Note
from .grid import Grid
from .subject import Results, Subject, moved


@dataclass
class Batch:
    subject: Subject
    count: int
    unequal: bool
    """Whether its sentences have different lengths, and so are padded."""

    def __post_init__(self) -> None:
        model, rows = self.subject.model, self.subject.rows
        self.ids = [
            torch.tensor([side.ordinary(len(row), seed=10 + at) for at in range(self.count)], device=model.device)
            for side, row in zip(model.inputs, rows, strict=True)
        ]
        self.lengths = [len(rows[0]) - self.unequal * (at % 3) for at in range(self.count)]
        for side, ids in zip(model.inputs, self.ids, strict=True):
            for row, length in zip(ids, self.lengths, strict=True):
                row[len(row) - len(rows[0]) + length :] = next(iter(side.pads), row[-1])

    def output(self, sentences: slice = slice(None)) -> Tensor:
        with self.subject.stand_ins, Repeatable():
            return self.subject.callee(*(each[sentences] for each in self.ids), lengths=self.lengths[sentences])

    def effects(self) -> Tensor:
        """Return [sentence, row]: how far the batch moves each row of each sentence's output, padding aside."""
        together, alone = self.output(), [self.output(slice(at, at + 1)) for at in range(self.count)]
        real = max(1, len(self.subject.rows[-1]) - 2)

        def rows(output: Tensor) -> Tensor:
            return self.subject.model.output.rows(output.nan_to_num(0, 0, 0))[:real]

        found = [
            torch.stack([moved(rows(one), rows(part)) for one, part in zip(alone, parts, strict=True)])
            for parts in self._by_sentence(together, alone[0])
        ]
        if not found:
            raise InputError(say("remark.batch_shape", shape=list(together.shape), count=self.count))
        return min(found, key=lambda each: float(each.max()))

    def first_line_that_differs(self, sentence: int) -> Line | None:
        with Results() as together:
            self.output()
        with Results() as alone:
            self.output(slice(sentence, sentence + 1))
        for (all_of_them, line), (one, _) in zip(together.made, alone.made, strict=False):
            least = 1e-3 * float(one.nan_to_num(0, 0, 0).clamp(-100, 100).abs().max()) if one.numel() else 0
            ways = [parts[sentence] for parts in self._by_sentence(all_of_them, one)]
            if ways and not any(torch.allclose(one, each, rtol=1e-3, atol=least, equal_nan=True) for each in ways):
                return line
        return None

    def _by_sentence(self, together: Tensor, one: Tensor) -> Iterator[list[Tensor]]:
        """Yield each way to part a batch's tensor. An axis that holds more than the batch may run in either order."""
        sizes = enumerate(zip(together.shape, one.shape, strict=False))
        axis = next((axis for axis, (size, alone) in sizes if size != alone), 0)
        if together.ndim and together.numel() == self.count * one.numel() and not together.size(axis) % self.count:
            for parts in (
                together.chunk(self.count, axis),
                together.unflatten(axis, (-1, self.count)).unbind(axis + 1),
            ):
                yield [each.reshape(one.shape) for each in parts]


def batch_mixed(subject: Subject) -> Iterator[Finding | Note]:
    """Each sentence is compared with itself alone under the same padding, so a leak of padding is not blamed here."""
    heads, failures = len(subject.layout.of()[0].heads), []
    # A mask with no axis for the heads runs only on a batch that has a sentence for each head.
    for count in dict.fromkeys((3, max(heads, 2))):
        batch = Batch(subject, count, unequal=subject.model.can.reads == "text")
        try:
            effects = batch.effects()
        except InputError as error:
            failures.append(error)
            continue
        if (by := float(effects.max())) > subject.noticeable:
            line, form, cause = batch.first_line_that_differs(int(effects.amax(dim=1).argmax())), "batch_any", ""
            if float(Batch(subject, count, unequal=False).effects().max()) <= subject.noticeable:
                tiled = subject.watched.lines.get("repeat")
                line, form, cause = tiled or line, "batch_unequal", "tiled" if tiled else "mask_axes"
            picture = Grid.of("batch", effects, effects > subject.noticeable)
            # A module that reads strings pads a batch itself, and a sentence alone not at all.
            name, cause = ("padding_leaks", "") if cause and subject.callee.takes_strings else ("batch_mixed", cause)
            yield Finding(name, form, {"by": by, "count": count}, line, picture, cause)
            return
        break
    yield from (Note("no_batch", {"error": error}) for error in failures[:1])
