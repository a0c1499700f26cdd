"""Masks that are missing, or that are there and do not do their job."""

import inspect
import re
from collections.abc import Iterator
from math import isinf
from typing import Any

import torch
from torch import Tensor

from attention_lab.runners.wrapped.arguments import MASK_NAME, PADDING_NAME, MaskForm, kinds_suggested_by
from attention_lab.runners.wrapped.lines import Line
from attention_lab.runners.wrapped.operations import Repeatable
from attention_lab.runners.wrapped.outputs import is_causal, keeps_a_triangle
from attention_lab.runners.wrapped.sites import MASKED, AttentionSite
from attention_lab.runners.wrapped.twin import Twins

from .findings import Finding, Note
from .grid import Grid
from .subject import Rows, Subject, moved

FOR_PADDING = re.compile(r"pad|len|src|source|memory|enc")
"""An argument of such a name does not carry the causal mask."""
Cause = tuple[str, Line | None, dict[str, object]]
"""What is wrong with a mask: the name of the words that say so, the line, and the values for those words."""


def inverted_masks(subject: Subject) -> Iterator[Finding]:
    """These are found from the masks alone, since they often make the output NaN."""
    for site in subject.layout.of("decoder")[:1]:
        mask = subject.map_of(site, "mask")[0]
        if mask[0, -1] and not mask[1, 0]:
            picture = Grid.of("open", mask, mask.triu(1))
            yield Finding("sees_future", "inverted", {}, _line_of_mask(subject, site), picture)
    for site in subject.layout.of("encoder")[:1]:
        for pad in subject.model.source.pads[:1] if not subject.callee.fixed else ():
            mask = subject.map_of(site, "mask", subject.inside(_padded(subject, pad), _real(subject)))[0]
            if mask[0, -1] and not mask[0, 0]:
                picture = _padding_grid("open", mask, _real(subject))
                yield Finding("padding_leaks", "pad_inverted", {"pad": pad}, _line_of_mask(subject, site), picture)


def cross_masked(subject: Subject) -> Iterator[Finding]:
    for site in subject.layout.of("cross"):
        mask = subject.map_of(site, "mask")[0]
        if not mask[0, -1] and mask[0].sum() < mask[-1].sum():
            values = {"open": int(mask[0].sum()), "count": mask.size(1)}
            yield Finding(
                "cross_masked", "cross_triangle", values, _line_of_mask(subject, site), Grid.of("open", mask, ~mask)
            )
            return


def sees_future(subject: Subject) -> Iterator[Finding | Note]:
    model, sites = subject.model, subject.layout.of("decoder")
    if not sites and subject.callee.inputs == 1:
        words = model.can.answers == "blanks" and model.output.width in (model.source.size, model.vocabulary.size)
        if words and model.causal is None and "mask" not in model.vocabulary.roles:
            yield Note("both_ways")
        return
    open_site = next((site for site in sites if not is_causal(subject.map_of(site, "mask"))), None)
    ungiven = [name for name in _left_out_by_call(subject) if not FOR_PADDING.search(name)] if open_site else []
    if ungiven and "triangle" not in subject.watched.lines:
        yield Note("no_causal_argument", {"names": ", ".join(ungiven)})
    elif model.output.token_axis is not None:
        yield from _moves_earlier_predictions(subject, open_site)
    elif site := open_site or next((each for each in sites if _is_masked_late(subject, each)), None):
        weights = subject.map_of(site).amax(dim=0)
        query, key = divmod(int(weights.triu(1).argmax()), weights.size(1))
        cause, line, values = _cause(subject, site)
        values |= {"query": query, "key": key, "weight": float(weights[query, key])}
        form = "looks_ahead" if open_site else "shares_with_future"
        yield Finding("sees_future", form, values, line, Grid.of("weights", weights, weights.triu(1) > 0), cause)


def _moves_earlier_predictions(subject: Subject, open_site: AttentionSite | None) -> Iterator[Finding]:
    positions = range(1, len(subject.rows[-1]))
    effects = torch.stack([subject.effect(subject.changed(-1, position)) for position in positions])
    earlier = effects.tril()
    changed, prediction = divmod(int(earlier.argmax()), earlier.size(1))
    if (by := float(earlier.max())) <= (least := 0 if open_site else 10 * subject.rounding):
        return
    site = open_site or next((each for each in subject.layout.of("decoder") if _is_masked_late(subject, each)), None)
    cause, line, values = _cause(subject, site) if site else ("elsewhere", _line_over_tokens(subject), {})
    values |= {"changed": changed + 1, "prediction": prediction, "by": by}
    picture = Grid.of("effects", effects, earlier > least, [*map(str, positions)])
    yield Finding("sees_future", "future" if open_site else "future_elsewhere", values, line, picture, cause)


def padding_leaks(subject: Subject) -> Iterator[Finding | Note]:
    """Padding goes at the end, where a causal mask hides it anyway."""
    model, callee = subject.model, subject.callee
    if list(model.sizes) == ["decoder"] or model.can.reads != "text":
        return
    # A mask that the lab makes hides any id that it is told to.
    pads = model.source.pads or subject.rows[0][:1] * _lab_masks_padding(subject)
    slots = [slot for slot in callee.mask_slots if kinds_suggested_by(slot[1], callee.inputs)[0] != "decoder"]
    if not pads:
        yield Note("no_pad")
    elif (slots or _could_take_mask(subject)) and not subject.watched.compared and not _lab_masks_padding(subject):
        yield Note("no_padding_argument")
    elif callee.fixed:
        yield from _padding_read(subject, pads[0], "pad_fixed", {})
    else:
        # With several ids that may be the padding, the model is right if any of them is harmless.
        effects, pad = min(((_effect_of_padding(subject, pad), pad) for pad in pads), key=lambda each: each[0].max())
        values: dict[str, object] = {"count": len(subject.rows[0]) - _real(subject), "by": (by := float(effects.max()))}
        found = [*_padding_read(subject, pad, "pad_read", values)] if by and not isinf(by) else []
        if not found and by > subject.noticeable:
            picture, values["pad"] = Grid.of("moved", effects[None], True, [""]), pad
            seen = subject.inside(_padded(subject, pad), _real(subject))
            broken = (
                site
                for site in subject.layout.of()
                if not torch.allclose(seen[site.kind, site.layer, "weights"].sum(-1), torch.tensor(1.0), atol=0.02)
            )
            site = next(broken, None)
            cause = "" if isinf(by) else "after" if site else "elsewhere"
            line = _line_of_mask(subject, site) if site else _line_over_tokens(subject)
            found = [
                Finding("padding_leaks", "pad_nan" if isinf(by) else "pad_elsewhere", values, line, picture, cause)
            ]
        yield from found


def _padding_read(subject: Subject, pad: int, form: str, values: dict[str, object]) -> Iterator[Finding]:
    """Name the first attention in which a real token may look at the last of the padding."""
    seen, real = subject.inside(_padded(subject, pad), _real(subject)), _real(subject)
    for site in subject.layout.of("encoder", "cross"):
        if subject.map_of(site, "mask", seen)[:, :real, -1].any():
            cause, line, more = _cause(subject, site)
            picture = _padding_grid("weights", subject.map_of(site, "weights", seen).mean(dim=0), real)
            yield Finding("padding_leaks", form, values | more | {"pad": pad, "kind": site.kind}, line, picture, cause)
            return


def _cause(subject: Subject, site: AttentionSite) -> Cause:
    """Say what is wrong with the mask of an attention that reads what it should not."""
    watched, mask = subject.watched, subject.map_of(site, "mask")[0]
    for fill in subject.layout.fills_of(site):
        if fill.on_weights:
            return "after", fill.line, {}
        if not fill.mark & site.origin:
            return "dropped", fill.line, {}
        if fill.value > -MASKED:
            return "weak", fill.line, {"value": fill.value}
    if _is_masked_late(subject, site):
        return "after", site.line, {}
    if site.kind != "decoder":
        if watched.compared and not watched.compared & {*subject.model.source.pads}:
            return "other_id", watched.lines.get("compared"), {"other": min(watched.compared)}
        made = watched.compared or _lab_masks_padding(subject)
        return "misses" if made else "no_padding_mask", _line_of_mask(subject, site), {}
    if not mask.triu(2).any():
        return "one_ahead", watched.lines.get("triangle") or _line_of_mask(subject, site), {}
    made = subject.callee.passes_causal_mask or "triangle" in watched.lines or keeps_a_triangle(subject.callee.module)
    return "misses" if made else "no_causal_mask", _line_of_mask(subject, site), {}


def _is_masked_late(subject: Subject, site: AttentionSite) -> bool:
    """Weights that were zeroed after the softmax no longer add up to 1."""
    sums = subject.usual_inside[site.kind, site.layer, "weights"][0, site.heads].sum(dim=-1)
    return bool(((sums > 0) & (sums < 0.98)).any())


def _line_of_mask(subject: Subject, site: AttentionSite) -> Line | None:
    return next((each.line for each in subject.layout.fills_of(site)), site.line)


def _line_over_tokens(subject: Subject) -> Line | None:
    return subject.watched.lines.get("pooled") or subject.layout.of()[-1].line


def _lab_masks_padding(subject: Subject) -> bool:
    masks = (each for each in subject.callee.arguments.values() if isinstance(each, MaskForm))
    return any(each.kind != "decoder" and "b" in each.axes for each in masks)


def _could_take_mask(subject: Subject) -> bool:
    """Say whether the user's own `call=` may be leaving out a mask that their training passes."""
    forward = subject.callee.module.forward
    parameters = inspect.signature(forward).parameters.values()
    return bool(subject.callee.call) and any(MASK_NAME.search(each.name) or "*" in str(each) for each in parameters)


def _left_out_by_call(subject: Subject) -> list[str]:
    """Return the mask arguments that the user's `call=` leaves at their defaults, or that the lab could not fill."""
    if not (callee := subject.callee).call:
        unfilled = [
            slot[1] for slot in callee.mask_slots if callee.arguments[slot] is None and not callee.passes_causal_mask
        ]
        return [name for name in unfilled if not PADDING_NAME.search(name)]
    twins, left_out = Twins(), list[str]()
    forward = (module := twins(subject.callee.module)).forward

    def noting(*args: Any, **kwargs: Any) -> Any:
        bound = inspect.signature(forward).bind(*args, **kwargs)
        left_out.extend(
            name for name in bound.signature.parameters if MASK_NAME.search(name) and name not in bound.arguments
        )
        return forward(*args, **kwargs)

    vars(module)["forward"] = noting
    with Repeatable():
        subject.callee(*subject.callee.ids(*subject.rows), twins=twins)
    return left_out


def _padding_grid(name: str, cells: Tensor, real: int) -> Grid:
    columns = [str(at) if at < real else "pad" for at in range(cells.size(1))]
    return Grid.of(
        name, cells[:real], (torch.arange(cells.size(1)) >= real) & (cells[:real].cpu() > 0), columns=columns
    )


def _real(subject: Subject) -> int:
    """Return how many of the source's tokens stay when the rest become padding."""
    return len(subject.rows[0]) - 2


def _padded(subject: Subject, pad: int) -> Rows:
    source, *target = subject.rows
    return [[*source[:-2], pad, pad], *target]


def _effect_of_padding(subject: Subject, pad: int) -> Tensor:
    """A model that needs source and target equally long gets a shorter target too."""
    real, equal = _real(subject), len(set(subject.model.trial_lengths[0])) == 1
    alone = subject.output([subject.rows[0][:real], *(row[:real] if equal else row for row in subject.rows[1:])])
    return moved(alone, subject.output(_padded(subject, pad), real)[: len(alone)])
