"""Bugs that show when the input is changed and the output is watched."""

import re
from collections.abc import Iterator
from dataclasses import replace

import torch

from attention_lab.runners.wrapped.capture import Seen
from attention_lab.runners.wrapped.lines import line_that_sets
from attention_lab.runners.wrapped.operations import Repeatable
from attention_lab.runners.wrapped.sites import AttentionSite

from .findings import Finding, Note
from .grid import Grid
from .subject import Subject, moved

POSITION_NAME = re.compile(r"(^|_)(pos|w?pe($|_)|rope|rotary)")


def random_in_eval(subject: Subject) -> Iterator[Finding]:
    outputs = []
    for seed in (1, 2):
        with Repeatable(seed, with_dropout=True) as mode:
            outputs.append(subject.facts.output.rows(replace(subject.call, training=False)(*subject.trace.inputs)))
        if not mode.draws:
            return
    if (by := float(moved(*outputs).max())) > subject.rounding:
        picture = Grid.pair("output", {"grid.first_call": outputs[0][0], "grid.second_call": outputs[1][0]})
        line, rate = max(mode.draws, key=lambda draw: bool(draw[1]))
        yield Finding("random_in_eval", "dropout_on" if rate else "draws", {"by": by, "rate": rate}, line, picture)


def ignores_source(subject: Subject) -> Iterator[Finding]:
    length = len(subject.rows[0])
    if subject.call.inputs == 2 and not any(subject.effect(0, position).any() for position in range(length)):
        crossing, own = subject.layout.of("cross"), subject.layout.of("decoder")
        # A cross attention that was handed the target looks like a second self-attention, with no causal mask.
        unmasked = [site for site in own if subject.map_of(site, "mask").all()]
        form = "cross_dropped" if crossing else "reads_itself" if 0 < len(unmasked) < len(own) else "no_cross"
        site = (crossing or unmasked or own)[0]
        callers = subject.trace.softmaxes[site.softmax.index].callers
        line = next((each for each in callers if re.search(r"cross|enc|mem|src", each.code)), site.step.line)
        picture = Grid.of("effects", torch.zeros(length, len(subject.usual_output)), True)
        yield Finding("ignores_source", form, {}, line, picture)


def no_positions(subject: Subject) -> Iterator[Finding | Note]:
    """Two signs must agree: a swap changes nothing, and one token many times over is read evenly."""
    layout = subject.layout
    sides = zip(subject.facts.inputs, subject.rows, strict=True)
    alike = subject.inside([[*side.opening, *[row[1]] * (len(row) - len(side.opening))] for side, row in sides])
    even = {kind: all(_is_even(subject, site, alike) for site in layout.of(kind)) for kind in layout.sizes}
    parts = subject.call.module.modules() if any(even.values()) else ()
    meant = ((part, name) for part in parts for name in filter(POSITION_NAME.search, dir(part)))
    line = next(filter(None, (line_that_sets(*each) for each in meant if getattr(*each, None) is not None)), None)
    if even[next(iter(layout.sizes))] and (swap := _unmoved_by_swap(subject)):
        place = line or subject.model.source.line or layout.of()[0].step.line
        yield replace(swap, line=place, cause="positions_lost" if line else "no_encoding")
    elif even.get("decoder") and line and not any(site.biased for site in layout.of()):
        picture = Grid.of("weights", subject.map_of(layout.of("decoder")[0], "weights", alike)[0])
        yield Finding("no_positions", "read_evenly", {}, line, picture, "positions_lost")
    elif even.get("decoder"):
        yield Note("causal_order")


def _unmoved_by_swap(subject: Subject) -> Finding | None:
    (first, second, third, *rest), *target = subject.rows
    swapped = subject.output([[first, third, second, *rest], *target])
    # With one input, the last row is at a place that the swap did not touch.
    rows = slice(None) if target else slice(-1, None)
    by = float(moved(swapped, subject.usual_output)[rows].max())
    other = max(float(subject.effect(0, position)[rows].max()) for position in (1, 2))
    if second == third or not by <= max(other / 1000, subject.rounding) < other:
        return None
    picture = Grid.pair("output", {"grid.in_order": subject.usual_output[-1], "grid.swapped": swapped[-1]})
    return Finding("no_positions", "swap", {"first": 1, "second": 2, "by": by, "other": other}, picture=picture)


def _is_even(subject: Subject, site: AttentionSite, seen: Seen) -> bool:
    """With small weights any attention is nearly even, so the keys and the values must be alike as well."""
    of_target = site.kind == "decoder"
    opening, leading = len(subject.facts.inputs[-of_target].opening), 0 if of_target else subject.facts.leading
    last_row = subject.map_of(site, "weights", seen)[:, -1, opening:]
    tokens = slice(leading + opening, leading + opening + last_row.size(1))
    vectors = [subject.tensor(site, name, seen)[:, tokens] for name in ("kv" if site.divisor else "v")]
    alike = all((each - each[:, :1]).abs().max() <= 1e-4 * each.abs().max() for each in vectors)
    return alike and bool((last_row.amin(dim=-1) >= 0.999 * last_row.amax(dim=-1)).all())
