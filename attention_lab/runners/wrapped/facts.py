"""Finds out all about one call of a module that runs: its attention, its masks, its output and its own tokens."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.recording import LOGITS

from .call import Call
from .capture import Capture, recorded
from .inputs import Input, read_input
from .masks import with_masks
from .operations import Repeatable
from .outputs import Output, Told, is_causal, meant_to_write, read_output
from .pictures import Patches
from .search import Attempt
from .survey import Layout, survey

OUTPUT_LAYER = re.compile(r"generator|proj|head|out|predict|fc|linear|logits|classifier|final")
OUTPUT_METHODS = ("project", "projection", "linear", "generator", "to_logits", "logits", "unembed")


class NoTarget(InputError):
    """The argument that was given the target is not for one."""


@dataclass(frozen=True, eq=False)
class Facts:
    """All that the trial passes found out about a module."""

    call: Call
    layout: Layout
    inputs: Sequence[Input]
    output: Output
    leading: int = 0
    """How many tokens of its own, such as a learned [CLS], the model puts before the source."""
    trailing: int = 0
    reads_padding: bool = False
    """Whether it has a fixed length and its answer depends on what fills it, so that the padding has to be drawn."""

    def rows_of_text(self, rows: Tensor, length: int) -> Tensor:
        """Leave out the output's rows for the model's own tokens, and for the padding up to its fixed length."""
        given = self.call.fixed[0] if self.call.fixed and self.layout.extra else length
        own = self.leading if self.call.inputs == 1 and len(rows) > given else 0
        return rows if self.output.token_axis is None else rows[own : own + length]


def gather_facts(ran: Attempt, told: Told) -> Facts:
    labels, _, writes = told
    inputs = [read_input(ran, side) for side in range(ran.call.inputs)]
    pads = tuple(each.pads[0] if len(each.pads) == 1 else None for each in inputs)
    call = replace(ran.call, pads=pads, words=None if labels else inputs[-1].size)
    trials = [call.ids(*(inputs[at].ordinary(n, seed=at) for at, n in enumerate(each))) for each in call.trial_lengths]
    layout = survey(call, trials, call.fixed)
    length = trials[0][0].size(1)
    if call.inputs == 2 and not _reads_a_target(layout):
        raise NoTarget(say("wrap.no_target"))
    if name := _output_layer(call, layout, inputs[-1], labels):
        layout = survey(call := replace(call, output_layer=name), trials, call.fixed)
    masks = [mask[..., :length, :length] for (_, _, name), mask in layout.seen.items() if name == "mask"]
    writes = call.inputs == 1 and (meant_to_write(call, layout, inputs[0], masks) if writes is None else writes)
    output = read_output(call, layout, inputs[-1], told, writes)
    decoder = writes and (output.writes or (output.answers == "nothing" and all(map(is_causal, masks))))
    if (masked := with_masks(call, layout.as_decoder() if decoder else layout, trials[0])) is not call:
        layout = survey(masked, trials, call.fixed)
    sees_future = "decoder" in layout.sizes and not is_causal(layout.seen["decoder", 0, "mask"])
    if sees_future and call.masks and not (masked.passes_causal_mask or call.equal or call.fixed):
        # A causal mask that also goes to cross attention fits only if source and target are equally long.
        with suppress(InputError):
            equal = Attempt(replace(ran.call, equal=True), ran.vocabularies)
            if (facts := gather_facts(equal, told)).call.passes_causal_mask:
                return facts
    leading = _leading_tokens(masked, layout, inputs)
    if isinstance(call.feed, Patches) and _moved_by(masked, layout, 0, 1).argmax() == leading + call.feed.across:
        raise InputError(say("wrap.by_columns"))
    if not decoder:
        facts = Facts(masked, layout, inputs, output, leading, *_after_the_source(layout, leading))
        if call.fixed and _answers_from_padding(facts):
            return replace(facts, trailing=max(0, layout.extra - leading), reads_padding=True)
        return facts
    if layout.extra or leading:
        raise InputError(say("wrap.own_start"))
    return Facts(masked, layout.as_decoder(), inputs, output)


def _reads_a_target(layout: Layout) -> bool:
    """With source and target swapped, the decoder is taken for an encoder, and cross attention for the decoder's."""
    return "cross" in layout.sizes or (len(layout.sizes) == 2 and not is_causal(layout.seen["encoder", 0, "mask"]))


def _output_layer(call: Call, layout: Layout, last: Input, labels: Sequence[str] | None) -> str | None:
    """Return the name of a part that the pass did not use, and that turns its output into a score for each word."""
    if call.function or layout.trace.output.size(-1) != last.width or last.width == last.size:
        return None
    used = layout.trace.parameters.keys()
    parts = {name: part for name, part in call.module.named_children() if list(part.parameters())}
    # A method, or a part that is tied to the embedding, has no parameter of its own and is known by its name.
    names = [name for name, part in parts.items() if used.isdisjoint(part.parameters()) or OUTPUT_LAYER.search(name)]
    for name in names + [name for name in OUTPUT_METHODS if hasattr(call.module, name)]:
        with suppress(InputError), Repeatable():
            scores = replace(call, output_layer=name)(*layout.trace.inputs)
            if scores.size(-1) == (len(labels) if labels else last.size):
                return name
    return None


def _leading_tokens(call: Call, layout: Layout, inputs: Sequence[Input]) -> int:
    """Return how many tokens the model adds before the source. One that shifts its input would be labelled wrongly."""
    leading = 0
    for side, input in enumerate(inputs):
        if not (sites := layout.of("decoder") if side else layout.of("encoder", "cross")):
            continue
        # The value that moves when the first token is changed shows where attention finds that token.
        moved = _moved_by(call, layout, side, at := len(input.opening))
        first = int((moved if call.takes == "pictures" else (moved != 0).int()).argmax()) - at
        most = 0 if side else 2 if call.takes == "strings" else layout.extra
        if (first > most and not layout.scrambles) or (call.cuts_last and not moved.any()):
            raise InputError(say("wrap.shifted", line=sites[0].step.line))
        if not side and (first <= layout.extra or not layout.scrambles):
            leading = first
    return leading


def _moved_by(call: Call, layout: Layout, side: int, at: int) -> Tensor:
    """Return how far each value of the first attention that reads that side moves when one token is changed."""
    ids = [each.clone() for each in layout.trace.inputs]
    ids[side][0, at] = ids[side][0, at + 1]
    values = ("decoder" if side else layout.of("encoder", "cross")[0].kind, 0, "v")
    return (recorded(call, layout.sites, ids)[values] - layout.seen[values]).abs().amax(dim=(0, 1, 3))


def _answers_from_padding(facts: Facts) -> bool:
    """Whether the rows that fill a fixed length reach the output, as they do through a mean over all rows."""
    ids = facts.layout.trace.inputs
    drawn = facts.leading + ids[0].size(1) + facts.trailing

    def disturb(kind: str, name: str, x: Any) -> Any:
        if (kind, name) == ("encoder", "heads"):
            x[:, :, drawn:] += 1
        return x

    outputs = Capture(facts.layout.sites, show=disturb).run(facts.call, *ids), facts.layout.seen[LOGITS]
    disturbed, usual = (facts.rows_of_text(facts.output.rows(each), ids[-1].size(1)) for each in outputs)
    return not torch.allclose(disturbed, usual, rtol=0, atol=0, equal_nan=True)


def _after_the_source(layout: Layout, leading: int) -> tuple[int, bool]:
    """Return how many tokens the model adds after the source, and whether it reads the padding of a fixed length."""
    length = layout.trace.inputs[0].size(1)
    queries = min(each.size(1) for each in layout.trace.inputs)
    if not layout.fixed or length == layout.fixed[0]:
        return layout.extra - leading, False
    masks = (layout.seen[site.kind, site.layer, "mask"][0, :, :queries] for site in layout.of("encoder", "cross"))
    read = max(int(mask.any(dim=(0, 1)).sum()) for mask in masks)
    if read > leading + length + 1 or read == layout.fixed[0] + layout.extra:
        return max(0, layout.extra - leading), True
    return max(0, read - leading - length), False
