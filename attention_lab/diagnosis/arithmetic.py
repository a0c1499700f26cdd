"""Bugs that show in the operations of a single pass."""

import re
from collections.abc import Iterator
from itertools import combinations
from linecache import getlines
from math import isclose, log, prod, sqrt

import torch
from torch import Tensor

from attention_lab.runners.wrapped.lines import Line
from attention_lab.runners.wrapped.sites import AttentionSite
from attention_lab.runners.wrapped.tracker import Scores, Softmax

from .findings import Finding, Note
from .grid import Grid
from .subject import Results, Subject

EXPECTS_PROBABILITIES = re.compile(r"BCELoss\(|binary_cross_entropy\(|(loss|criterion)\w*\(.*\blog\(")


def heads_mixed(subject: Subject) -> Iterator[Finding]:
    """A split and a merge are two findings, since each needs its own mending."""
    for step, old, new in subject.layout.scrambles:
        before, after = list(step.tensors[0].shape), list(step.result.shape)
        form = "split" if len(after) > len(before) else "merge" if len(after) < len(before) else "turned"
        cells, length = torch.arange(prod(before)), before[old]
        came_from, filed_under = (cells // prod(rest) % length for rest in (before[old + 1 :], after[new + 1 :]))
        counts = (filed_under * length + came_from).bincount(minlength=length**2).view(length, length)
        picture = Grid.of("filed", counts / counts.sum(dim=1, keepdim=True), (counts > 0) & ~torch.eye(length).bool())
        yield Finding("heads_mixed", form, {"before": before, "after": after}, step.line, picture)


def softmax_axis(subject: Subject) -> Iterator[Finding]:
    for site in subject.layout.of():
        if (axis := site.softmax.axis) != site.axes[1]:
            sums = subject.tensor(site, "weights").sum(dim=-1)
            values = {"axis": axis, "keys": site.axes[1], "low": float(sums.min()), "high": float(sums.max())}
            picture = Grid.of("sums", sums, (sums - 1).abs() > 0.01)
            yield Finding("softmax_axis", "row_sums", values, site.step.line, picture)


def not_a_number(subject: Subject) -> Iterator[Finding]:
    for site in subject.layout.of():
        weights = subject.tensor(site, "weights").mean(dim=0)
        if (rows := weights.isnan().any(dim=1)).any():
            picture = Grid.of("weights", weights, weights.isnan())
            yield Finding("not_a_number", "nan_row", {"row": int(rows.nonzero()[0])}, site.step.line, picture)
            return
    if (output := subject.usual_output).isnan().any():
        with Results() as results:
            subject.output(subject.rows)
        line = next((line for result, line in results.made if result.isnan().any()), None)
        yield Finding("not_a_number", "nan_output", {}, line, Grid.of("output", output, output.isnan()))


def softmax_twice(subject: Subject) -> Iterator[Finding | Note]:
    """Probabilities are right for a loss that expects them, so the file that makes them is searched for one."""
    for site in subject.layout.of():
        if isinstance(site.softmax.given, Softmax):
            picture = Grid.of("weights", subject.map_of(site)[0])
            yield Finding("softmax_twice", "weights_twice", {}, site.step.line, picture)
    if subject.facts.output.width > 1 and (step := subject.trace.last_of(subject.trace.output, "softmax")):
        source = "".join(getlines(step.line.file)) if step.line else ""
        if EXPECTS_PROBABILITIES.search(source) and not re.search(r"CrossEntropyLoss\(|\.cross_entropy\(", source):
            yield Note("probabilities", {"line": step.line})
        else:
            yield probabilities_in_loss(subject.facts.output.width, "ends_in_softmax", step.line)


def probabilities_in_loss(choices: int, form: str, line: Line | None) -> Finding:
    """Show what a second softmax makes of the model's surest possible answer."""
    certain = torch.eye(1, choices)[0]
    best = float(certain.softmax(dim=0)[0])
    picture = Grid.pair("twice", {"grid.once": certain, "grid.again": certain.softmax(dim=0)})
    return Finding("softmax_twice", form, {"best": best, "floor": -log(best)}, line, picture)


def same_projection(subject: Subject) -> Iterator[Finding]:
    """Two of Q, K and V come from one matrix, applied twice. A model that shares them on purpose applies it once."""
    for site in (site for site in subject.layout.of("encoder", "decoder") if site.divisor):
        for (first, x), (second, y) in combinations({n: subject.tensor(site, n.lower()) for n in "QKV"}.items(), 2):
            if x.shape != y.shape or not torch.allclose(x, y, atol=0, rtol=1e-4):
                continue
            names = {"first": first, "second": second}
            picture = Grid.pair("vectors", {first: x[0, 0], second: y[0, 0]})
            before = [each for each in subject.trace.linears[::-1] if not each.step.origin & site.step.mark]
            for one, other in combinations(before, 2):
                if one.weight is other.weight and torch.equal(one.input, other.input):
                    yield Finding("same_projection", "same_matrix", names, one.step.line, picture)
                    return


def wrong_scale(subject: Subject) -> Iterator[Finding | Note]:
    """The layers vote: in a trained T5, a few may look like a model that forgot to divide."""
    verdicts = [_scale(subject, site) for site in subject.layout.of()]
    findings, notes = ([each for each in verdicts if isinstance(each, kind)] for kind in (Finding, Note))
    yield from (findings if len(findings) > len(notes) else notes)[:1]


def _scale(subject: Subject, site: AttentionSite) -> Finding | Note | None:
    if not site.divisor or not isinstance(scores := site.softmax.given, Scores):
        return Note("no_product", {"line": site.step.line})
    q, k, v = (subject.tensor(site, name) for name in "qkv")
    d_k = q.size(-1)
    divisor = site.divisor
    if isclose(divisor, sqrt(d_k), rel_tol=0.01):
        return None
    d_model = subject.model.source.width or d_k * site.layer_heads
    mistakes = [
        *(("by_d_model", sqrt(width), width) for width in (d_k * site.layer_heads, d_model)),
        *(("no_root", width, width) for width in (d_k, d_model)),
        *(("by_count", sqrt(count), count) for count in (site.layer_heads, k.size(-2), q.size(-2)) if count > 1),
    ]
    # T5 does not divide. It starts W_Q smaller instead, so that its q is small beside its v, and adds a learned bias.
    made_up_for = _size(v) ** 2 * divisor > _size(q) * _size(k) * d_k**0.25
    if divisor <= 1 and not made_up_for and not any(each.biased for each in subject.layout.of()):
        mistakes = [("unscaled" if divisor == 1 else "multiplied", divisor, 1)]
    for form, wrong, size in mistakes:
        if isclose(divisor, wrong, rel_tol=0.01):
            now, mended = ((k[0, :7] @ q[0, 0] / each).softmax(dim=0) for each in (divisor, sqrt(d_k)))
            picture = Grid.pair("scale", {"grid.now": now, "grid.mended": mended}, marked=0)
            values = {"divisor": divisor, "d_k": d_k, "right": sqrt(d_k), "d_model": size, "factor": 1 / divisor}
            return Finding("wrong_scale", form, values, scores.scaled_at or site.step.line, picture)
    return Note("other_scale", {"line": site.step.line, "divisor": f"{divisor:.3g}", "right": f"{sqrt(d_k):.3g}"})


def _size(tensor: Tensor) -> float:
    return float(tensor.square().mean().sqrt())
