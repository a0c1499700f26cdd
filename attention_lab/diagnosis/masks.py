"""Masks that are missing, or that are there and do not do their job."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import replace
from math import isinf
from typing import Any

import torch
from torch import Tensor

from attention_lab.runners.wrapped.arguments import MASK_NAME, PADDING_NAME
from attention_lab.runners.wrapped.lines import Line
from attention_lab.runners.wrapped.operations import Repeatable
from attention_lab.runners.wrapped.outputs import is_causal, keeps_a_triangle
from attention_lab.runners.wrapped.sites import MASKED, AttentionSite
from attention_lab.runners.wrapped.trace import SOURCE, TARGET, TraceStep
from attention_lab.runners.wrapped.twin import Twins

from .findings import Finding, Note
from .grid import Grid
from .subject import IdRows, Subject, moved

FOR_PADDING = re.compile(r"pad|len|src|source|memory|enc")
"""An argument of such a name does not carry the causal mask."""
POOLING = ("mean", "sum", "max", "amax", "var", "std", "adaptive_avg_pool1d", "adaptive_max_pool1d")
PADDED = 2
"""How many of the source's tokens become padding."""


def inverted_masks(subject: Subject) -> Iterator[Finding]:
    """These are found from the masks alone, since they often make the output NaN."""
    for site in subject.layout.of("decoder")[:1]:
        mask = subject.map_of(site, "mask")[0]
        if mask[0, -1] and not mask[1, 0]:
            yield Finding("sees_future", "inverted", {}, _mask_line(subject, site), Grid.of("open", mask, mask.triu(1)))
    pads = () if subject.call.fixed else subject.model.source.pads
    for site, pad in zip(subject.layout.of("encoder")[:1], pads, strict=False):
        mask = subject.map_of(site, "mask", subject.inside(*_padded(subject, pad)))[0]
        if mask[0, -1] and not mask[0, 0]:
            picture = _padding_grid("open", mask)
            yield Finding("padding_leaks", "pad_inverted", {"pad": pad}, _mask_line(subject, site), picture)


def cross_masked(subject: Subject) -> Iterator[Finding]:
    for site in subject.layout.of("cross"):
        mask = subject.map_of(site, "mask")[0]
        if not mask[0, -1] and mask[0].sum() < mask[-1].sum():
            values = {"open": int(mask[0].sum()), "count": mask.size(1)}
            picture = Grid.of("open", mask, ~mask)
            yield Finding("cross_masked", "cross_triangle", values, _mask_line(subject, site), picture)


def sees_future(subject: Subject) -> Iterator[Finding | Note]:
    model = subject.model
    output = subject.facts.output
    sites = subject.layout.of("decoder")
    if not sites and subject.call.inputs == 1:
        for_each_token = output.over_words and output.token_axis is not None
        if for_each_token and model.causal is None and "mask" not in model.vocabulary.roles:
            yield Note("both_ways")
        return
    unmasked = next((site for site in sites if not is_causal(subject.map_of(site, "mask"))), None)
    site = unmasked or next((site for site in sites if _is_masked_late(subject, site)), None)
    ungiven = [name for name in _masks_left_out(subject) if not FOR_PADDING.search(name)] if unmasked else []
    if ungiven and not subject.trace.triangle:
        yield Note("no_causal_argument", {"names": ", ".join(ungiven)})
    elif output.token_axis is not None:
        positions = range(1, len(subject.rows[-1]))
        effects = torch.stack([subject.effect(-1, position) for position in positions])
        if (marked := effects.tril() > (0 if unmasked else 10 * subject.rounding)).any():
            changed, prediction = divmod(int(effects.tril().argmax()), effects.size(1))
            values = {"changed": changed + 1, "prediction": prediction, "by": float(effects[changed, prediction])}
            picture = Grid.of("effects", effects, marked, [*map(str, positions)])
            form = "future" if unmasked else "future_elsewhere"
            yield _explained(subject, site, Finding("sees_future", form, values, picture=picture))
    elif site:
        weights = subject.map_of(site).amax(dim=0)
        query, key = divmod(int(weights.triu(1).argmax()), weights.size(1))
        values = {"query": query, "key": key, "weight": float(weights[query, key])}
        picture = Grid.of("weights", weights, weights.triu(1) > 0)
        form = "looks_ahead" if unmasked else "shares_with_future"
        yield _explained(subject, site, Finding("sees_future", form, values, picture=picture))


def padding_leaks(subject: Subject) -> Iterator[Finding | Note]:
    """Padding goes at the end, where a causal mask hides it anyway."""
    model = subject.model
    if list(model.sizes) == ["decoder"] or model.can.reads != "text":
        return
    # A mask that the lab makes hides any id that it is told to.
    if not (pads := model.source.pads or (subject.rows[0][:1] if _lab_masks_padding(subject) else ())):
        yield Note("no_pad")
    elif _takes_padding_mask(subject) and not subject.trace.compared and not _lab_masks_padding(subject):
        yield Note("no_padding_argument")
    elif subject.call.fixed:
        yield from _padding_read(subject, pads[0], "pad_fixed", {"pad": pads[0]})
    else:
        # With several ids that may be the padding, the model is right if any of them is harmless.
        effects, pad = min(((_effect_of_padding(subject, pad), pad) for pad in pads), key=lambda each: each[0].max())
        values: dict[str, object] = {"count": PADDED, "by": (by := float(effects.max())), "pad": pad}
        picture = Grid.of("moved", effects[None], True, [""])
        if isinf(by):
            yield Finding("padding_leaks", "pad_nan", values, _unsummed(subject, pad)[0], picture)
        elif by and (read := [*_padding_read(subject, pad, "pad_read", values)]):
            yield read[0]
        elif by > subject.noticeable:
            line, cause = _unsummed(subject, pad)
            yield Finding("padding_leaks", "pad_elsewhere", values, line, picture, cause)


def _unsummed(subject: Subject, pad: int) -> tuple[Line | None, str]:
    """Blame the first attention whose weights do not add up to 1 with padding, or else what is outside attention."""
    seen = subject.inside(*_padded(subject, pad))
    for site in subject.layout.of():
        if not ((subject.tensor(site, "weights", seen).sum(dim=-1) - 1).abs() <= 0.02).all():
            return _mask_line(subject, site), "after"
    return _pooling_line(subject), "elsewhere"


def _padding_read(subject: Subject, pad: int, form: str, values: dict[str, object]) -> Iterator[Finding]:
    """Name the attention in which a real token may look at the last of the padding."""
    rows, real = _padded(subject, pad)
    seen = subject.inside(rows, real)
    for site in subject.layout.of("encoder", "cross"):
        if subject.map_of(site, "mask", seen)[:, :real, -1].any():
            picture = _padding_grid("weights", subject.map_of(site, "weights", seen).mean(dim=0))
            finding = Finding("padding_leaks", form, values | {"kind": site.kind}, picture=picture)
            yield _explained(subject, site, finding)


def _explained(subject: Subject, site: AttentionSite | None, finding: Finding) -> Finding:
    """Add what is wrong with the mask of an attention that reads what it should not, and the line."""

    def because(cause: str, line: Line | None, **values: object) -> Finding:
        return replace(finding, cause=cause, line=line, values={**finding.values, **values})

    if not site:
        return because("elsewhere", _pooling_line(subject))
    trace = subject.trace
    line = _mask_line(subject, site)
    for fill in _fills(subject, site):
        if fill.index > site.step.index:
            return because("after", fill.line)
        if not fill.mark & site.step.origin:
            return because("dropped", fill.line)
        if (value := float(fill.operation.argument(2, "value"))) > -MASKED:
            return because("weak", fill.line, value=value)
    if _is_masked_late(subject, site):
        return because("after", site.step.line)
    if site.kind != "decoder":
        if trace.compared and trace.compared.keys().isdisjoint(subject.model.source.pads):
            return because("other_id", trace.compared[min(trace.compared)], other=min(trace.compared))
        return because("misses" if trace.compared or _lab_masks_padding(subject) else "no_padding_mask", line)
    if not subject.map_of(site, "mask")[0].triu(2).any():
        return because("one_ahead", trace.triangle.line if trace.triangle else line)
    made = subject.call.passes_causal_mask or trace.triangle or keeps_a_triangle(subject.call.module)
    return because("misses" if made else "no_causal_mask", line)


def _fills(subject: Subject, site: AttentionSite) -> Iterator[TraceStep]:
    """Yield the calls of masked_fill on that site's scores or weights, whether or not their results were used."""
    own = site.step
    since = max((each.step.index for each in subject.layout.of() if each.step.index < own.index), default=0)
    for step in subject.trace.named("masked_fill"):
        if step.result.is_floating_point() and step.result.numel() == own.result.numel():
            softmax = subject.trace.last_of(step.tensors[0], "softmax")
            if softmax is own or (not softmax and since < step.index < own.index):
                yield step


def _is_masked_late(subject: Subject, site: AttentionSite) -> bool:
    """Weights that were zeroed after the softmax no longer add up to 1."""
    sums = subject.tensor(site, "weights").sum(dim=-1)
    return bool(((sums > 0) & (sums < 0.98)).any())


def _mask_line(subject: Subject, site: AttentionSite) -> Line | None:
    return next((each.line for each in _fills(subject, site)), site.step.line)


def _pooling_line(subject: Subject) -> Line | None:
    """Return the first line that takes all the tokens into one vector, or else the last attention's."""
    lengths = [*map(len, subject.rows)]
    for step in subject.trace.named(*POOLING):
        token_axes = [sum(size in lengths for size in each.shape) for each in (step.tensors[0], step.result)]
        if token_axes == [1, 0] and step.tensors[0].is_floating_point() and step.origin & (SOURCE | TARGET):
            return step.line
    return subject.layout.of()[-1].step.line


def _lab_masks_padding(subject: Subject) -> bool:
    return any(each and each.kind != "decoder" and "b" in each.axes for each in subject.call.masks.values())


def _takes_padding_mask(subject: Subject) -> bool:
    """Say whether the call may be leaving out a mask that the user's training passes."""
    if not (call := subject.call).function:
        return any(slot.kinds(call.inputs)[0] != "decoder" for slot in call.masks)
    parameters = inspect.signature(call.module.forward).parameters.values()
    return any(MASK_NAME.search(each.name) or "*" in str(each) for each in parameters)


def _masks_left_out(subject: Subject) -> list[str]:
    """Return the mask arguments that the user's `call=` leaves at their defaults, or that the lab could not fill."""
    if not (call := subject.call).function:
        unfilled = [] if call.passes_causal_mask else [slot.name for slot, given in call.masks.items() if not given]
        return [name for name in unfilled if not PADDING_NAME.search(name)]
    twins = Twins()
    left_out = list[str]()
    forward = (module := twins(call.module)).forward

    def noting(*args: Any, **kwargs: Any) -> Any:
        bound = inspect.signature(forward).bind(*args, **kwargs)
        left_out.extend(name for name in bound.signature.parameters if name not in bound.arguments)
        return forward(*args, **kwargs)

    vars(module)["forward"] = noting
    with Repeatable():
        call(*subject.trace.inputs, twins=twins)
    return list(filter(MASK_NAME.search, left_out))


def _padding_grid(name: str, cells: Tensor) -> Grid:
    real = cells.size(1) - PADDED
    marked = (torch.arange(cells.size(1)) >= real) & (cells[:real].cpu() > 0)
    return Grid.of(name, cells[:real], marked, columns=[*map(str, range(real)), *["pad"] * PADDED])


def _padded(subject: Subject, pad: int) -> tuple[IdRows, int]:
    """Return the rows with padding at the end of the source, and how many of its tokens are left."""
    source, *target = subject.rows
    return [[*source[:-PADDED], *[pad] * PADDED], *target], len(source) - PADDED


def _effect_of_padding(subject: Subject, pad: int) -> Tensor:
    """A model that needs source and target equally long gets a shorter target too."""
    rows, real = _padded(subject, pad)
    alone = subject.output([row[:real] if subject.call.equal or not side else row for side, row in enumerate(rows)])
    return moved(alone, subject.output(rows, real)[: len(alone)])
