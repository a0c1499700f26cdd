"""Finds the vectors between a module's layers by following its residual additions, so it needs no class for a layer."""

from collections.abc import Sequence
from itertools import pairwise

from .sites import AttentionSite
from .trace import SOURCE, TARGET, Step, Trace
from .tracker import Address

States = dict[Address, tuple[str, int | None, int]]
"""By the call that makes it, a state's stack, its layer (None for the stack's input) and its width."""


class NoStates(Exception):
    """Its argument names the reason in the locales."""


def find_states(trace: Trace, sites: Sequence[AttentionSite]) -> States:
    """Return the input of each stack and the output of each of its layers, or raise NoStates."""
    found: States = {}
    all_sums = [(step, skip) for step in trace.named("add") if (skip := _skipped_by(step))]
    for stack in dict.fromkeys(site.kind for site in sites if site.kind != "cross"):
        own = [site for site in sites if site.kind == stack]
        sums = [(total, skip) for total, skip in all_sums if skip.origin & TARGET == own[0].origin & TARGET]
        states = []
        for layer in range(own[-1].layer + 1):
            marks = sum(site.mark for site in own if site.layer == layer)
            if not (skips := [skip for total, skip in sums if total.origin & marks and not skip.origin & marks]):
                raise NoStates("no_residual")
            states.append(skips[0])
        states.append(_last_state(trace.steps, [each for each in sums if each[0].index > states[0].index]))
        if any(earlier.origin & ~later.origin or earlier is later for earlier, later in pairwise(states)):
            raise NoStates("no_chain")
        if len({each.result.shape for each in states}) > 1:
            raise NoStates("other_widths")
        for layer_before, each in zip([None, *range(len(states) - 1)], states, strict=True):
            found[each.address] = stack, layer_before, each.result.size(-1)
    return found


def _skipped_by(total: Step) -> Step | None:
    """Return x, if this sum is x + f(x)."""
    if len(total.operands) != 2 or not total.result.is_floating_point():
        return None
    skip, branch = sorted(total.operands, key=lambda each: each.origin.bit_count())
    grown = skip.origin != branch.origin and not skip.origin & ~branch.origin
    return skip if grown and skip.origin & (SOURCE | TARGET) and skip.result.shape == total.result.shape else None


def _last_state(steps: Sequence[Step], sums: Sequence[tuple[Step, Step]]) -> Step:
    """A post-norm layer ends after its last sum, by as many steps as lie between the sum before and its x."""
    last, skip = sums[-1]
    norm = skip.index - sums[-2][0].index if len(sums) > 1 else 0
    later = steps[last.index + norm] if 0 < norm < len(steps) - last.index else last
    return later if (later.name, later.result.shape) == (skip.name, skip.result.shape) else last
