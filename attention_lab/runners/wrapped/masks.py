"""Works out which form each mask argument wants, by passing each form and reading the mask that attention applied."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor

from attention_lab.model import InputError

from .arguments import PADDING_NAME, MaskForm, Slot
from .call import Call
from .capture import recorded
from .survey import Layout

PADDED = 2
"""How many of the source's tokens are padding in these trials."""
MaskScores = dict[str, float]
"""For each kind of attention, the share of its cells that were masked rightly. Empty if the call failed."""


def with_masks(call: Call, layout: Layout, ids: Sequence[Tensor]) -> Call:
    """Return the call with the masks that hide the padding and the future, as far as any do."""
    heads = {len(site.heads) for site in layout.of()}
    # A mask with no axis for the heads would run, wrongly, on a batch with as many sentences as there are heads.
    for copies in (next(count for count in (2, 3, 6) if count not in heads), 1) if call.masks else (1,):
        search = _Search(call, layout, ids, copies)
        settled = set[Slot]()
        for choices in (slice(1), slice(1, None)) if call.inputs == 2 else (slice(None),):
            settled |= {slot for slot in call.masks if slot not in settled and search.improve(slot, choices)}
        if search.marks:
            break
    for slot in call.masks if search.marks else ():
        search.insist(slot)
    in_training = replace(search.call, training=True)
    masks_only_then = not search.is_right("decoder") and search.marked(in_training).get("decoder") == 1
    return in_training if masks_only_then else search.call


class _Search:
    """Holds the best call so far, and how well it masks."""

    def __init__(self, call: Call, layout: Layout, ids: Sequence[Tensor], copies: int) -> None:
        self.call, self.layout = call, layout
        self.ids = [each.repeat(copies, 1) for each in ids]
        self.real = ids[0].size(1) - PADDED * (list(layout.sizes) != ["decoder"])
        if call.pads[0] is not None:
            self.ids[0][:, self.real :] = call.pads[0]
        self.marks = self.marked(call)

    def marked(self, call: Call) -> MaskScores:
        try:
            seen = recorded(partial(call, lengths=[self.real] * len(self.ids[0])), self.layout.sites, self.ids)
        except InputError:
            return {}
        marks = {}
        for kind, (layers, _) in self.layout.sizes.items():
            mask = torch.stack([seen[kind, layer, "mask"] for layer in range(layers)])
            queries, keys = (torch.arange(size, device=mask.device) for size in mask.shape[-2:])
            right = keys <= queries[:, None] if kind == "decoder" else keys < self.real + self.layout.extra
            broken = seen[kind, layers - 1, "weights"][..., 0, 0].isnan().all()
            marks[kind] = 0.0 if broken else float((mask == right)[..., : PADDED + 1, :].float().mean())
        return marks

    def is_right(self, kind: str) -> bool:
        return self.marks.get(kind, 0) == 1 or (kind not in self.layout.sizes and bool(self.marks))

    def forms(self, slot: Slot, choices: slice) -> Iterator[MaskForm]:
        """Yield what might mend attention that is not right yet. What the model masks itself is left to it."""
        trace = self.layout.trace
        for kind in slot.kinds(self.call.inputs)[choices]:
            causal = kind == "decoder" and not trace.triangle and not PADDING_NAME.search(slot.name)
            wanted = causal if kind == "decoder" else not trace.compared
            served = [kind, "cross"] if kind == "encoder" else [kind]
            if (wanted or self.call.masks[slot]) and not all(map(self.is_right, served)):
                yield from slot.masks(kind, causal)

    def improve(self, slot: Slot, choices: slice) -> bool:
        """Try the forms for those of the slot's kinds, and say whether any did better."""
        first = self.call
        failures = Counter[tuple[str, str]]()
        for form in self.forms(slot, choices):
            # A shape that fails as True, as False and as numbers is the wrong shape.
            if failures[form.kind, form.axes] == 3:
                continue
            marks = self.marked(call := self.call.giving({slot: form}))
            failures[form.kind, form.axes] += not marks
            mended = [kind for kind, share in marks.items() if share == 1 != self.marks.get(kind)]
            # A causal mask that is right for the decoder is kept even if it spoils cross attention, which is a bug.
            if (form.causal and "decoder" in mended) or _total(marks) > _total(self.marks) + 1e-6:
                self.call, self.marks = call, marks
                if mended:
                    break
        return self.call is not first

    def insist(self, slot: Slot) -> None:
        """Pass a mask that seems to do nothing all the same, so that a diagnosis can see what becomes of it."""
        for form in self.forms(slot, slice(1 if self.call.inputs == 2 else None)):
            usable = not self.call.masks[slot] and form.values.startswith("True") and (form.causal or form.axes != "qk")
            if usable and self.marked(call := self.call.giving({slot: form})) == self.marks:
                self.call = call


def _total(marks: MaskScores) -> float:
    return sum(marks.values()) if marks else -1
