"""Finds the vectors between a module's layers by following its residual additions, so it needs no class for a layer."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from .sites import AttentionSite
from .trace import SOURCE, TARGET, Trace, TraceStep
from .tracker import Address

States = dict[Address, tuple[str, int | None, int]]
"""By the call that makes it, a state's stack, its layer (None for the stack's input) and its width."""


class NoStates(Exception):
    """Its argument names the reason in the locales."""


def find_states(trace: Trace, sites: Sequence[AttentionSite]) -> States:
    """Return the input of each stack and the output of each of its layers, or raise NoStates."""
    found: States = {}
    readers = Counter(each for step in trace.steps for each in step.operands)
    all_sums = [(step, skip) for step in trace.named("add") if (skip := _skipped_by(step, readers))]
    for stack in dict.fromkeys(site.kind for site in sites if site.kind != "cross"):
        own = [site for site in sites if site.kind == stack]
        sums = [(total, skip) for total, skip in all_sums if skip.origin & TARGET == own[0].step.origin & TARGET]
        states = []
        for layer in range(own[-1].layer + 1):
            marks = sum(site.step.mark for site in own if site.layer == layer)
            if not (skips := [skip for total, skip in sums if total.origin & marks and not skip.origin & marks]):
                raise NoStates("no_residual")
            states.append(skips[0])
        states.append(_last_state(trace.steps, [each for each in sums if each[0].index > states[0].index], states))
        if any(earlier.origin & ~later.origin or earlier is later for earlier, later in pairwise(states)):
            raise NoStates("no_chain")
        if len({each.result.shape for each in states}) > 1:
            raise NoStates("other_widths")
        for layer_before, each in zip([None, *range(len(states) - 1)], states, strict=True):
            found[each.address] = stack, layer_before, each.result.size(-1)
    return found


def _skipped_by(total: TraceStep, readers: Counter[TraceStep]) -> TraceStep | None:
    """Return x, if this sum is x + f(x). A copy or a multiple of x that only the sum reads counts as x."""
    if len(total.operands) != 2 or not total.result.is_floating_point():
        return None
    skip, branch = sorted(total.operands, key=lambda each: each.origin.bit_count())
    while readers[skip] == 1 and skip.name in ("clone", "mul") and len(skip.tensors) == len(skip.operands) == 1:
        skip = skip.operands[0]
    grown = skip.origin != branch.origin and not skip.origin & ~branch.origin
    return skip if grown and skip.origin & (SOURCE | TARGET) and skip.result.shape == total.result.shape else None


def _last_state(
    steps: Sequence[TraceStep], sums: Sequence[tuple[TraceStep, TraceStep]], states: Sequence[TraceStep]
) -> TraceStep:
    """A layer may end with a norm. The last ends as long after its last sum as the layer, or sublayer, before it."""
    last, skip = sums[-1]
    earlier = states[-1] if len(states) > 1 else skip
    after = min((earlier.index - total.index for total, _ in sums if total.index <= earlier.index), default=0)
    end = steps[min(last.index + after, len(steps) - 1)]
    return end if (end.name, end.result.shape) == (earlier.name, earlier.result.shape) else last
