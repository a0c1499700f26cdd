"""Bugs that show in the operations of a single pass."""

import re
from collections.abc import Iterator
from itertools import combinations
from linecache import getlines
from math import isclose, log, prod, sqrt

import torch
from torch import Tensor

from attention_lab.runners.wrapped.lines import Line
from attention_lab.runners.wrapped.operations import Repeatable
from attention_lab.runners.wrapped.sites import AttentionSite

from .findings import Finding, Note
from .grid import Grid
from .subject import Results, Subject

EXPECTS_PROBABILITIES = re.compile(r"BCELoss\(|binary_cross_entropy\(|(loss|criterion)\w*\(.*\blog\(")


def heads_mixed(subject: Subject) -> Iterator[Finding]:
    """A split and a merge are two findings, since each needs its own mending."""
    first: dict[str, Finding] = {}
    for each, old, new in subject.layout.scrambles:
        gained = len(each.after) - len(each.before)
        form = "split" if gained > 0 else "merge" if gained else "turned"
        if form not in first:
            cells, length = torch.arange(prod(each.before)), each.before[old]
            came_from, filed_under = (
                cells // prod(each.before[old + 1 :]) % length,
                cells // prod(each.after[new + 1 :]) % length,
            )
            counts = (filed_under * length + came_from).bincount(minlength=length**2).view(length, length)
            picture = Grid.of(
                "filed", counts / counts.sum(dim=1, keepdim=True), (counts > 0) & ~torch.eye(length).bool()
            )
            values = {"before": list(each.before), "after": list(each.after)}
            first[form] = Finding("heads_mixed", form, values, each.line, picture)
    yield from first.values()


def softmax_axis(subject: Subject) -> Iterator[Finding]:
    for site in subject.layout.of():
        if site.softmax_axis != site.key_axis:
            sums = subject.usual_inside[site.kind, site.layer, "weights"][0, site.heads].sum(dim=-1)
            values = {
                "axis": site.softmax_axis,
                "keys": site.key_axis,
                "low": float(sums.min()),
                "high": float(sums.max()),
            }
            yield Finding("softmax_axis", "row_sums", values, site.line, Grid.of("sums", sums, (sums - 1).abs() > 0.01))
            return


def not_a_number(subject: Subject) -> Iterator[Finding]:
    for site in subject.layout.of():
        weights = subject.usual_inside[site.kind, site.layer, "weights"][0, site.heads].mean(dim=0)
        if (rows := weights.isnan().any(dim=1)).any():
            picture = Grid.of("weights", weights, weights.isnan())
            yield Finding("not_a_number", "nan_row", {"row": int(rows.nonzero()[0])}, site.line, picture)
            return
    if (output := subject.usual_output).isnan().any():
        with subject.stand_ins, Repeatable(), Results() as results:
            subject.callee(*subject.callee.ids(*subject.rows))
        line = next((line for result, line in results.made if result.isnan().any()), None)
        yield Finding("not_a_number", "nan_output", {}, line, Grid.of("output", output, output.isnan()))


def softmax_twice(subject: Subject) -> Iterator[Finding | Note]:
    """Probabilities are right for a loss that expects them, so the file that makes them is searched for one."""
    for line in subject.layout.repeated[:1]:
        site = next((each for each in subject.layout.of() if each.line == line), subject.layout.of()[0])
        yield Finding("softmax_twice", "weights_twice", {}, line, Grid.of("weights", subject.map_of(site)[0]))
    function, line = subject.watched.squashing(subject.layout.outputs[0])
    if function != "softmax" or subject.model.output.width == 1:
        return
    source = "".join(getlines(line.file)) if line else ""
    if EXPECTS_PROBABILITIES.search(source) and not re.search(r"CrossEntropyLoss\(|\.cross_entropy\(", source):
        yield Note("probabilities", {"line": line})
    else:
        yield probabilities_in_loss(subject.usual_output[-1], "ends_in_softmax", line)


def probabilities_in_loss(row: Tensor, form: str, line: Line | None) -> Finding:
    """Show what a second softmax makes of the model's surest possible answer. `row` is one row of probabilities."""
    certain = torch.zeros(len(row)).index_fill(0, torch.tensor(0), 1)
    best = float(certain.softmax(dim=0)[0])
    picture = Grid.of(
        "twice", torch.stack([certain, certain.softmax(dim=0)]), [[False], [True]], ["grid.once", "grid.again"]
    )
    return Finding("softmax_twice", form, {"best": best, "floor": -log(best)}, line, picture)


def same_projection(subject: Subject) -> Iterator[Finding]:
    """Two of Q, K and V come from one matrix, applied twice. A model that shares them on purpose applies it once."""
    for site in subject.layout.of("encoder", "decoder"):
        if not site.divisor:
            continue
        seen = {name.upper(): subject.usual_inside[site.kind, site.layer, name][0, site.heads] for name in "qkv"}
        for first, second in combinations(seen, 2):
            if seen[first].shape == seen[second].shape and torch.allclose(seen[first], seen[second], atol=0, rtol=1e-4):
                before = [
                    each for each in subject.watched.projections if not subject.watched.origin(each.output) & site.mark
                ]
                for one, other in combinations(before[::-1], 2):
                    if one.weight is other.weight and torch.equal(one.input, other.input):
                        picture = Grid.of(
                            "vectors",
                            torch.stack([seen[first][0, 0], seen[second][0, 0]]),
                            [[False], [True]],
                            [first, second],
                        )
                        yield Finding(
                            "same_projection", "same_matrix", {"first": first, "second": second}, one.line, picture
                        )
                        return


def wrong_scale(subject: Subject) -> Iterator[Finding | Note]:
    """The layers vote: in a trained T5, a few may look like a model that forgot to divide."""
    verdicts = [_scale(subject, site) for site in subject.layout.of()]
    findings, notes = ([each for each in verdicts if isinstance(each, kind)] for kind in (Finding, Note))
    yield from (findings if len(findings) > len(notes) else notes)[:1]


def _scale(subject: Subject, site: AttentionSite) -> Finding | Note | None:
    if not site.divisor:
        return Note("no_product", {"line": site.line})
    q, k, v = (subject.usual_inside[site.kind, site.layer, name] for name in "qkv")
    d_k, divisor = q.size(-1), site.divisor
    if isclose(divisor, sqrt(d_k), rel_tol=0.01):
        return None
    d_model, keys = subject.model.source.width or d_k * site.layer_heads, k.size(-2)
    mistakes = [
        *(("by_d_model", sqrt(width), width) for width in (d_k * site.layer_heads, d_model)),
        *(("no_root", width, width) for width in (d_k, d_model)),
        *(("by_count", sqrt(count), count) for count in (site.layer_heads, keys, q.size(-2)) if count > 1),
    ]
    # T5 does not divide. It starts W_Q smaller instead, so that its q is small beside its v, and adds a learned bias.
    made_up_for = _size(v) ** 2 * divisor > _size(q) * _size(k) * d_k**0.25
    if divisor <= 1 and not made_up_for and not any(each.biased for each in subject.layout.of()):
        mistakes = [("unscaled" if divisor == 1 else "multiplied", divisor, 1)]
    for form, wrong, size in mistakes:
        if isclose(divisor, wrong, rel_tol=0.01):
            scores = k[0, site.heads.start, :7] @ q[0, site.heads.start, 0]
            picture = Grid.of(
                "scale",
                torch.stack([scores / divisor, scores / sqrt(d_k)]).softmax(dim=-1),
                [[True], [False]],
                ["grid.now", "grid.mended"],
            )
            values = {"divisor": divisor, "d_k": d_k, "right": sqrt(d_k), "d_model": size, "factor": 1 / divisor}
            return Finding("wrong_scale", form, values, site.scaled_at or site.line, picture)
    return Note("other_scale", {"line": site.line, "divisor": f"{divisor:.3g}", "right": f"{sqrt(d_k):.3g}"})


def _size(tensor: Tensor) -> float:
    return float(tensor.square().mean().sqrt())
