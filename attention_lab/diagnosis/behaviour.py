"""Bugs that show when the input is changed and the output is watched."""

import re
from collections.abc import Iterator
from dataclasses import replace

import torch
from torch import Tensor

from attention_lab.runners.wrapped.capture import Place
from attention_lab.runners.wrapped.lines import line_that_sets
from attention_lab.runners.wrapped.operations import Repeatable
from attention_lab.runners.wrapped.sites import AttentionSite

from .findings import Finding, Note
from .grid import Grid
from .subject import Subject, moved

POSITION_NAME = re.compile(r"(^|_)(pos|w?pe($|_)|rope|rotary)")


def random_in_eval(subject: Subject) -> Iterator[Finding]:
    callee, outputs = replace(subject.callee, training=False), []
    for seed in (1, 2):
        with subject.stand_ins, Repeatable(seed, with_dropout=True) as mode:
            outputs.append(subject.model.output.rows(callee(*callee.ids(*subject.rows))))
    if (by := float(moved(*outputs).max())) > subject.rounding and (mode.dropouts or mode.draws):
        picture = Grid.of(
            "output",
            torch.stack([each[0] for each in outputs]),
            [[False], [True]],
            ["grid.first_call", "grid.second_call"],
        )
        line, rate = mode.dropouts[0] if mode.dropouts else (mode.draws[0], 0.0)
        yield Finding("random_in_eval", "dropout_on" if rate else "draws", {"by": by, "rate": rate}, line, picture)


def ignores_source(subject: Subject) -> Iterator[Finding]:
    if subject.callee.inputs == 1:
        return
    positions = range(len(subject.rows[0]))
    if subject.effect(subject.changed(0, 1)).any():
        return
    effects = torch.stack([subject.effect(subject.changed(0, position)) for position in positions])
    if not effects.any():
        crossing, own = subject.layout.of("cross"), subject.layout.of("decoder")
        # A cross attention that was handed the target looks like a second self-attention, with no causal mask.
        unmasked = [site for site in own if subject.map_of(site, "mask").all()]
        form = "cross_dropped" if crossing else "reads_itself" if 0 < len(unmasked) < len(own) else "no_cross"
        site = (crossing or unmasked or own)[0]
        line = next((each for each in site.callers if re.search(r"cross|enc|mem|src", each.code)), site.line)
        yield Finding("ignores_source", form, {}, line, Grid.of("effects", effects, True))


def no_positions(subject: Subject) -> Iterator[Finding | Note]:
    """Two signs must agree: a swap changes nothing, and one token many times over is read evenly."""
    model = subject.model
    alike = subject.inside(
        [
            [*side.opening, *[row[1]] * (len(row) - len(side.opening))]
            for side, row in zip(model.inputs, subject.rows, strict=True)
        ]
    )
    even = {
        kind: all(_is_even(subject, site, alike) for site in subject.layout.of(kind))
        for kind in model.sizes
        if kind != "cross"
    }
    swapped = [list(row) for row in subject.rows]
    swapped[0][1], swapped[0][2] = swapped[0][2], swapped[0][1]
    # With one input, the last row is at a place that the swap did not touch.
    rows = slice(-1, None) if subject.callee.inputs == 1 else slice(None)
    order, *others = (
        float(subject.effect(each)[rows].max()) for each in (swapped, subject.changed(0, 1), subject.changed(0, 2))
    )
    unmoved = order <= max(max(others) / 1000, subject.rounding) < max(others) and swapped != subject.rows
    meant = [
        (part, name)
        for part in subject.callee.module.modules()
        for name in dir(part)
        if POSITION_NAME.search(name) and getattr(part, name, None) is not None
    ]
    line = next(filter(None, (line_that_sets(*each) for each in meant)), None)
    if unmoved and even.get("encoder" if "cross" in model.sizes else next(iter(model.sizes)), True):
        picture = Grid.of(
            "output",
            torch.stack([subject.usual_output[-1], subject.output(swapped)[-1]]),
            [[False], [True]],
            ["grid.in_order", "grid.swapped"],
        )
        values = {"first": 1, "second": 2, "by": order, "other": max(others)}
        cause = "positions_lost" if line else "no_encoding"
        yield Finding(
            "no_positions", "swap", values, line or model.source.line or subject.layout.of()[0].line, picture, cause
        )
    elif even.get("decoder") and line and not subject.layout.has_bias:
        picture = Grid.of("weights", subject.map_of(subject.layout.of("decoder")[0], "weights", alike)[0])
        yield Finding("no_positions", "read_evenly", {}, line, picture, "positions_lost")
    elif even.get("decoder"):
        yield Note("causal_order")


def _is_even(subject: Subject, site: AttentionSite, seen: dict[Place, Tensor]) -> bool:
    """With small weights any attention is nearly even, so the keys and the values must be alike as well."""
    last_row, first = subject.map_of(site, "weights", seen)[:, -1], subject.model.leading * (site.kind == "encoder")
    start = first + len(subject.model.inputs[-1 if site.kind == "decoder" else 0].opening)
    vectors = [
        seen[place][0, :, start : first + last_row.size(1)]
        for name in "kv"
        if (place := (site.kind, site.layer, name)) in seen
    ]
    alike = all((each - each[:, :1]).abs().max() <= 1e-4 * each.abs().max() for each in vectors)
    last_row = last_row[:, start - first :]
    return alike and bool((last_row.amin(dim=-1) >= 0.999 * last_row.amax(dim=-1)).all())
