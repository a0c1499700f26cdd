"""Works out which form each mask argument wants, by passing each form and reading the mask that attention applied."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from attention_lab.model import InputError

from .arguments import PADDING_NAME, MaskForm, kinds_suggested_by, mask_forms
from .calling import Callee, Slot
from .following import Following, Softmax
from .survey import Layout

PADDED = 2
"""How many of the source's tokens are padding in these trials."""
Marks = dict[str, float]
"""For each kind of attention, the share of its cells that were masked rightly. Empty if the call failed."""


class _Masks(Following):
    """Marks the masks of one pass."""

    def __init__(self, layout: Layout, copies: int, real: int) -> None:
        super().__init__()
        self.layout, self.copies, self.real = layout, copies, real
        self.shares: dict[str, list[float]] = {kind: [] for kind in layout.sizes}

    def weights(self, softmax: Softmax, result: Tensor) -> Tensor:
        if site := self.layout.sites[softmax.index]:
            mask, real = site.mask(softmax, result, self.copies), self.real + self.layout.extra
            rows, columns = (torch.arange(size, device=mask.device) for size in mask.shape[-2:])
            right = columns <= rows[:, None] if site.kind == "decoder" else columns < real
            # A mask with an axis too many can broadcast, and add that axis to the scores.
            fits = result.ndim == site.axes and not result[..., :1, :1].isnan().all()
            self.shares[site.kind].append(float((mask == right)[..., : PADDED + 1, :].float().mean()) * fits)
        return result


class _Search:
    def __init__(self, callee: Callee, layout: Layout, ids: Sequence[Tensor], copies: int) -> None:
        self.callee, self.layout, self.copies = callee, layout, copies
        self.ids = [each.repeat(copies, 1) for each in ids]
        self.real = ids[0].size(1) - PADDED * (list(layout.sizes) != ["decoder"])
        if callee.pads[0] is not None:
            self.ids[0][:, self.real :] = callee.pads[0]
        self.marks = self.marked(callee)

    def marked(self, callee: Callee) -> Marks:
        try:
            with _Masks(self.layout, self.copies, self.real) as masks:
                callee(*self.ids, lengths=[self.real] * self.copies)
        except InputError:
            return {}
        return {kind: sum(shares) / len(shares) for kind, shares in masks.shares.items() if shares}

    def is_right(self, kind: str) -> bool:
        return self.marks.get(kind, 0) == 1 or (kind not in self.layout.sizes and bool(self.marks))

    def forms(self, slot: Slot, choices: slice) -> Iterator[MaskForm]:
        """Yield what might mend attention that is not right yet. What the model masks itself is left to it."""
        watched, given = self.layout.watched, self.callee.arguments[slot]
        for kind in kinds_suggested_by(slot[1], self.callee.inputs)[choices]:
            causal = kind == "decoder" and "triangle" not in watched.lines and not PADDING_NAME.search(slot[1])
            wanted = causal if kind == "decoder" else not watched.compared
            served = [kind, "cross"] if kind == "encoder" else [kind]
            if (wanted or given) and not all(map(self.is_right, served)):
                yield from mask_forms(slot[1], kind, causal)

    def improve(self, slot: Slot, choices: slice) -> bool:
        improved, failures = False, list[tuple[str, str]]()
        for form in self.forms(slot, choices):
            # A shape that fails as True, as False and as numbers is the wrong shape.
            if failures.count((form.kind, form.axes)) == 3:
                continue
            if not (marks := self.marked(callee := self.callee.giving(slot, form))):
                failures.append((form.kind, form.axes))
            elif self._is_better(marks, form):
                mended = any(share == 1 and self.marks.get(kind) != 1 for kind, share in marks.items())
                self.callee, self.marks, improved = callee, marks, True
                if mended:
                    break
        return improved

    def _is_better(self, marks: Marks, form: MaskForm) -> bool:
        """A causal mask that is right for the decoder is kept even if it spoils cross attention, which is a bug."""
        causal = form.causal and marks.get("decoder") == 1 != self.marks.get("decoder")
        return causal or not self.marks or sum(marks.values()) > sum(self.marks.values()) + 1e-6

    def insist(self, slot: Slot) -> None:
        """Pass a mask that seems to do nothing all the same, so that a diagnosis can see what becomes of it."""
        for form in self.forms(slot, slice(1 if self.callee.inputs == 2 else None)):
            usable = form.values.startswith("True") and (form.causal or form.axes != "qk")
            if usable and self.marked(callee := self.callee.giving(slot, form)) == self.marks:
                self.callee = callee
                return


def with_masks(callee: Callee, layout: Layout, ids: Sequence[Tensor]) -> Callee:
    """Return the call with the masks that hide the padding and the future, as far as any do."""
    heads = {len(site.heads) for site in layout.of()}
    # A mask with no axis for the heads would run, wrongly, on a batch with as many sentences as there are heads.
    for copies in (next(count for count in (2, 3, 6) if count not in heads), 1) if callee.mask_slots else ():
        search = _Search(callee, layout, ids, copies)
        settled: set[Slot] = set()
        for choices in (slice(1), slice(1, None)) if callee.inputs == 2 else (slice(None),):
            settled |= {slot for slot in callee.mask_slots if slot not in settled and search.improve(slot, choices)}
        for slot in callee.mask_slots:
            if search.marks and search.callee.arguments[slot] is None:
                search.insist(slot)
        if search.marks:
            callee = search.callee
            break
    if "decoder" in layout.sizes and not (search := _Search(callee, layout, ids, 1)).is_right("decoder"):
        in_training = replace(callee, training=True)
        return in_training if search.marked(in_training).get("decoder") == 1 else callee
    return callee
