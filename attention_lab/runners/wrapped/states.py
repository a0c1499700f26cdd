"""Finds the vectors between a module's layers, from its residual additions and the calls that they are made in.

It needs no class for a layer. Where each layer is one call that hands its result to the next, those results are the
states. Otherwise a layer starts at the vector that its attention is added to.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from .sites import AttentionSite
from .trace import SOURCE, TARGET, Trace, TraceStep
from .tracker import Address

States = dict[Address, tuple[str, int | None, int]]
"""By the call that makes it, a state's stack, its layer (None for the stack's input) and its width."""
Skips = Mapping[TraceStep, TraceStep]
"""For each residual sum x + f(x), the step that made x."""


class NoStates(Exception):
    """Its argument names the reason in the locales."""


def find_states(trace: Trace, sites: Sequence[AttentionSite]) -> States:
    """Return the input of each stack and the output of each of its layers, or raise NoStates."""
    found: States = {}
    every_skip = _residual_sums(trace)
    for stack in dict.fromkeys(site.kind for site in sites if site.kind != "cross"):
        own = [site for site in sites if site.kind == stack]
        skips = {sum_: x for sum_, x in every_skip.items() if x.origin & TARGET == own[0].step.origin & TARGET}
        marks = [sum(site.step.mark for site in own if site.layer == layer) for layer in range(own[-1].layer + 1)]
        totals = [_sum_after(each, skips) for each in marks]
        states = _between_calls(trace, totals) or [*(skips[each] for each in totals), _last_state(trace, totals, skips)]
        if any(earlier.origin & ~later.origin or earlier is later for earlier, later in pairwise(states)):
            raise NoStates("no_chain")
        if len({each.result.shape for each in states}) > 1:
            raise NoStates("other_widths")
        for layer_before, each in zip([None, *range(len(states) - 1)], states, strict=True):
            found[each.address] = stack, layer_before, each.result.size(-1)
    return found


def _residual_sums(trace: Trace) -> Skips:
    """A copy or a multiple of x that only the sum reads counts as x. In x + f(x) + g(x), both sums skip from x."""
    readers = Counter(each for step in trace.steps for each in step.operands)
    skips: dict[TraceStep, TraceStep] = {}
    for total in (each for each in trace.named("add") if len(each.operands) == 2 and each.result.is_floating_point()):
        x, branch = sorted(total.operands, key=lambda each: each.origin.bit_count())
        while readers[x] == 1 and x.name in ("clone", "mul") and len(x.tensors) == len(x.operands) == 1:
            x = x.operands[0]
        beside = [(skips[one], other) for one, other in (total.operands, total.operands[::-1]) if one in skips]
        for skip, added in [(x, branch), *beside]:
            grown = skip.origin != added.origin and not skip.origin & ~added.origin
            if grown and skip.origin & (SOURCE | TARGET) and skip.result.shape == total.result.shape:
                skips.setdefault(total, skip)
    return skips


def _sum_after(attention: int, skips: Skips) -> TraceStep:
    """Return the residual sum that the attention with these marks is added in."""
    for total, skip in skips.items():
        if total.origin & attention and not skip.origin & attention:
            return total
    raise NoStates("no_residual")


def _between_calls(trace: Trace, totals: Sequence[TraceStep]) -> list[TraceStep]:
    """Return the states if there are several layers, and each is a call that reads the result of the one before."""
    inputs, outputs = [], []
    for total in totals:
        own = [call for call in total.calls if sum(call in each.calls for each in totals) == 1]
        if len(totals) == 1 or not own:
            return []
        read = (each for step in trace.steps if own[-1] in step.calls for each in step.operands)
        inputs.append([each for each in read if own[-1] not in each.calls and _is_like(each, total)])
        outputs.append(_result_of(trace, own[-1], total))
    chained = inputs[0] and all(output in read for output, read in zip(outputs, inputs[1:], strict=False))
    return [inputs[0][0], *outputs] if chained else []


def _last_state(trace: Trace, totals: Sequence[TraceStep], skips: Skips) -> TraceStep:
    """A layer may end with a norm. The last ends as long after its last sum as the layer, or sublayer, before it."""
    sums = [each for each in skips if each.index >= totals[0].index and _is_like(each, totals[-1])]
    if len(totals) == 1:
        # A sum that is outside the layer's call belongs to the output network.
        inside = ([each for each in sums if call in each.calls] for call in totals[0].calls)
        if len(sums := next((each for each in inside if len(each) > 1), sums)) == 1 and totals[0].calls:
            return _result_of(trace, totals[0].calls[0], totals[0])
    earlier = skips[totals[-1] if len(totals) > 1 else sums[-1]]
    after = min((earlier.index - each.index for each in sums if each.index <= earlier.index), default=0)
    end = trace.steps[min(sums[-1].index + after, len(trace.steps) - 1)]
    return end if (end.name, end.result.shape) == (earlier.name, earlier.result.shape) else sums[-1]


def _result_of(trace: Trace, call: int, total: TraceStep) -> TraceStep:
    """Return the state that leaves the call in which this sum is made, or the sum if none does."""
    read = (each for step in trace.steps if call not in step.calls for each in step.operands)
    handed_on = [each for each in (*read, trace.makers.get(trace.output)) if each and call in each.calls]
    return max([total, *(each for each in handed_on if _is_like(each, total))], key=lambda each: each.index)


def _is_like(step: TraceStep, state: TraceStep) -> bool:
    """Whether the step's result has the state's shape, and comes from the same text."""
    from_text = step.origin & (SOURCE | TARGET) and step.origin & TARGET == state.origin & TARGET
    return bool(from_text) and step.result.shape == state.result.shape and step.result.is_floating_point()
