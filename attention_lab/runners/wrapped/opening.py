"""Finds out all about one call of a module that runs: its attention, its masks, its output and its own tokens."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from torch import Tensor, nn

from attention_lab.locales import say
from attention_lab.model import InputError

from .arguments import PADDING_NAME
from .calling import Callee
from .capture import recorded
from .inputs import Input, plain_ids, read_inputs
from .masking import with_masks
from .operations import Repeatable
from .outputs import READER_NAME, Output, is_causal, meant_to_write, read_output
from .pictures import Patches
from .searching import EQUAL, Attempt, Lengths
from .survey import Layout, survey
from .vocabulary import Vocabulary

OUTPUT_LAYER = re.compile(r"generator|proj|head|out|predict|fc|linear|logits|classifier|final")
OUTPUT_METHODS = ("project", "projection", "linear", "generator", "to_logits", "logits", "unembed")


class NoTarget(InputError):
    """The argument that was given the target is not for one."""


@dataclass(frozen=True, eq=False)
class Opened:
    """All that the trial passes found out about a module."""

    callee: Callee
    layout: Layout
    inputs: Sequence[Input]
    output: Output
    lengths: Lengths
    leading: int
    """How many tokens of its own, such as a learned [CLS], the model puts before the source."""
    trailing: int
    reads_padding: bool
    """Whether it has a fixed length and does not mask what fills it, so that the padding has to be drawn."""


def opened(
    ran: Attempt, vocabularies: Sequence[Vocabulary], labels: Sequence[str] | None, writes: bool | None
) -> Opened:
    """Survey a call that runs. `writes` says whether a model with one input predicts each next token."""
    inputs = read_inputs(ran, vocabularies)
    callee = replace(ran.callee, pads=tuple(each.pads[0] if len(each.pads) == 1 else None for each in inputs))
    callee = replace(callee, words=None if labels else inputs[-1].size)
    trials = [
        callee.ids(*(side.ordinary(count, seed) for seed, (side, count) in enumerate(zip(inputs, each, strict=True))))
        for each in ran.lengths
    ]
    layout = survey(callee, trials, callee.fixed)
    if callee.inputs == 2 and not (layout.of("decoder", "cross") and layout.of("encoder", "cross")):
        raise NoTarget(say("wrap.no_target"))
    if name := _output_layer(callee, layout, inputs[-1], labels):
        callee = replace(callee, output_layer=name)
        layout = survey(callee, trials, callee.fixed)
    seen = recorded(callee, layout.sites, trials[0])
    masks = [
        mask[..., : trials[0][0].size(1), : trials[0][0].size(1)]
        for (_, _, name), mask in seen.items()
        if name == "mask"
    ]
    if callee.inputs == 2 and not layout.of("cross") and is_causal(seen["encoder", 0, "mask"]):
        # With source and target swapped, the decoder is taken for an encoder, and cross attention for the decoder's.
        raise NoTarget(say("wrap.no_target"))
    if writes is None:
        writes = callee.inputs == 1 and (
            meant_to_write(callee, layout, inputs[0], masks) or _takes_causal_mask(callee, inputs[0])
        )
    output = read_output(callee, layout, inputs[-1], [each[-1] for each in ran.lengths], labels, writes)
    decoder = output.answers == "continuation" or (
        output.answers == "nothing" and writes and all(map(is_causal, masks))
    )
    callee = with_masks(callee, layout.as_decoder() if decoder else layout, trials[0])
    masked = callee.passes_causal_mask or callee.training or is_causal(seen.get(("decoder", 0, "mask"), masks[0]))
    if not masked and callee.mask_slots and len(set(ran.lengths[0])) > 1 and not callee.fixed:
        # A causal mask that also goes to cross attention fits only if source and target are equally long.
        with suppress(InputError):
            if (equal := opened(replace(ran, lengths=EQUAL), vocabularies, labels, writes)).callee.passes_causal_mask:
                return equal
    if callee.arguments != ran.callee.arguments or callee.training:
        layout = survey(callee, trials, callee.fixed)
    leading, trailing, reads_padding = _own_tokens(callee, layout, trials[0], inputs)
    if decoder and (layout.extra or leading):
        raise InputError(say("wrap.own_start"))
    layout = layout.as_decoder() if decoder else layout
    return Opened(
        callee, layout, inputs, output, ran.lengths, leading, 0 if decoder else trailing, reads_padding and not decoder
    )


def marks_for(callee: Callee, vocabularies: Sequence[Vocabulary]) -> list[int]:
    """Return an ordinary id for each side, which differ. Neither is 0, which also numbers segments."""
    pools = [
        [each for each in plain_ids(vocabulary, 3000, callee.takes_strings, 4) if each] or [0]
        for vocabulary in vocabularies
    ]
    return [pools[0][0], next((each for each in pools[-1] if each != pools[0][0]), 0)]


def _takes_causal_mask(callee: Callee, source: Input) -> bool:
    """A model that scores words and is handed a mask for its attention is taken for a language model."""
    masked = any(not PADDING_NAME.search(name) for _, name in callee.mask_slots)
    return (
        masked
        and "mask" not in source.vocabulary.roles
        and not READER_NAME.search(callee.name)
        and "Encoder" not in callee.name
    )


def _output_layer(callee: Callee, layout: Layout, last: Input, labels: Sequence[str] | None) -> str | None:
    """Return the name of a part that the pass did not use, and that turns its output into a score for each word."""
    hidden = layout.outputs[0]
    if callee.call or hidden.size(-1) != last.width or last.width == last.size:
        return None
    for name in _unused_parts(callee.module, layout):
        with suppress(InputError), Repeatable():
            rows = replace(callee, output_layer=name)(*callee.ids(*[last.ordinary(3)] * callee.inputs))
            if rows.size(-1) == (len(labels) if labels else last.size):
                return name
    return None


def _unused_parts(module: nn.Module, layout: Layout) -> Iterator[str]:
    """A method, or a part that is tied to the embedding, has no parameter of its own and is known by its name."""
    for name, part in module.named_children():
        used = [id(each) in layout.watched.parameters for each in part.parameters()]
        if used and (not any(used) or OUTPUT_LAYER.search(name)):
            yield name
    yield from (name for name in OUTPUT_METHODS if hasattr(module, name))


def _own_tokens(
    callee: Callee, layout: Layout, ids: Sequence[Tensor], inputs: Sequence[Input]
) -> tuple[int, int, bool]:
    """Return how many tokens the model adds before and after the source, and whether it reads its padding."""
    seen = recorded(callee, layout.sites, ids)
    places = []
    for side, sites in enumerate((layout.of("encoder", "cross"), layout.of("decoder"))[: len(ids)]):
        at, first = len(inputs[side].opening), 0
        if sites:
            # The value that moves when the first token is changed shows where attention finds that token.
            changed, values = [each.clone() for each in ids], (sites[0].kind, 0, "v")
            changed[side][0, at] = ids[side][0, at + 1]
            moved = (recorded(callee, layout.sites, changed)[values] - seen[values]).abs().amax(dim=(0, 1, 3))
            first = int((moved if isinstance(callee.feed, Patches) else (moved != 0).int()).argmax()) - at
            # A model that shifts its input would have every label wrong.
            most = 0 if side else 2 if callee.takes_strings else layout.extra
            if (first > most and not layout.scrambles) or (callee.cuts_last and not moved.any()):
                raise InputError(say("wrap.shifted", line=sites[0].line))
        places.append(0 if layout.scrambles and first > layout.extra else first)
    leading, length = places[0], ids[0].size(1)
    if not callee.fixed or length == callee.fixed[0] or not (sites := layout.of("encoder", "cross")):
        return leading, layout.extra - leading, False
    read = max(
        int(seen[site.kind, site.layer, "mask"][0, :, : min(each.size(1) for each in ids)].any(dim=(0, 1)).sum())
        for site in sites
    )
    if read > leading + length + 1 or read == callee.fixed[0] + layout.extra:
        return leading, max(0, layout.extra - leading), True
    return leading, max(0, read - leading - length), False
