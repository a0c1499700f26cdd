"""`lab.wrap`: goes through the ways of calling a module, and takes the first that shows its attention."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, get_args

import torch
from torch import nn

from attention_lab.bounds import in_range, listed, one_of, whole
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.base import BaseRunner

from .arguments import TARGET_NAME
from .call import Call
from .facts import Facts, NoTarget, gather_facts
from .operations import on_trial
from .outputs import OutputKind, Told
from .pictures import is_transform
from .runner import Undrawable, WrappedRunner
from .search import Attempt, attempts
from .signatures import example_call, guesses
from .sites import NotBetweenTokens
from .survey import NoAttention
from .twin import uncompiled
from .vocabulary import vocabularies_inside, vocabulary_of


def wrap(
    module: nn.Module,
    tokenizer: Any = None,
    *,
    call: Callable[..., Any] | None = None,
    start: int | None = None,
    end: int | None = None,
    pad: int | None = None,
    target_tokenizer: Any = None,
    labels: Sequence[str] | None = None,
    outputs: OutputKind | None = None,
    causal: bool | None = None,
    examples: Sequence[str] = (),
) -> BaseRunner:
    """Open any torch module, unchanged, as a model to `run`, edit, `serve` and `diagnose`. See docs/your-model.md.

    The lab works out how to call it. `call` takes its place, as `call(ids)` or `call(source, target)`.
    """
    module = _checked(module)
    labels = None if labels is None else [*map(str, listed("labels", labels, str))]
    if outputs is not None:
        one_of("outputs", outputs, get_args(OutputKind))
    if twice := [label for label, count in Counter(labels).items() if count > 1]:
        raise InputError(say("wrap.label_twice", label=twice[0]))
    transform, tokenizer = (tokenizer, None) if is_transform(tokenizer, module) else (None, tokenizer)
    roles = {"start": start, "end": end, "pad": pad}
    known = {role: whole(role, token) for role, token in roles.items() if token is not None}
    given = [vocabulary_of(tokenizer), vocabulary_of(tokenizer if target_tokenizer is None else target_tokenizer)]
    inside = vocabularies_inside(module) if tokenizer is None and target_tokenizer is None else []
    held = [inside[0], inside[-1]] if inside else given
    for source, target in (given, held):
        source.roles |= {role: token for role, token in known.items() if target_tokenizer is None or role == "pad"}
        target.roles |= known
    if not (calls := list(guesses(module, call))):
        raise InputError(say("wrap.no_forward", name=type(module).__name__))
    writes = True if causal is None and start is not None else causal
    try:
        with on_trial(calls[0].parameters, calls[0].device):
            facts = _first_that_opens(attempts(calls, given, held, transform), Told(labels, outputs, writes))
    except NotBetweenTokens as flaw:
        return Undrawable(module, flaw)
    for role, token in known.items():
        in_range(role, token, 0, facts.inputs[0 if role == "pad" else -1].size - 1)
    return WrappedRunner(facts, labels, causal, listed("examples", examples, str))


def _checked(module: Any) -> nn.Module:
    if not isinstance(module, nn.Module):
        raise InputError(say("wrap.not_module", type=getattr(module, "__name__", type(module).__name__)))
    if isinstance(module, torch.jit.ScriptModule):
        raise InputError(say("wrap.scripted"))
    return module.module if isinstance(module, nn.DataParallel) else uncompiled(module)


def _first_that_opens(tried: Iterable[Attempt], told: Told) -> Facts:
    """If none opens, raise the error that says most about why."""
    failed: list[Attempt] = []
    refusals: list[InputError] = []
    read_rightly = False
    for each in tried:
        call = each.call
        # Once attention between the tokens has been seen, another order of the axes could open only by accident.
        if read_rightly and (call.tokens_first or call.feed):
            continue
        if each.failure:
            failed.append(each)
        elif not (call.cuts_last and call.fixed):
            try:
                return gather_facts(each, told)
            except NotBetweenTokens as flaw:
                if not _may_be_called_wrongly(each, flaw):
                    raise
                refusals += [] if call.tokens_first and flaw.form == "sequence_first" else [flaw]
            except InputError as error:
                refusals.append(error)
                read_rightly |= not call.fixed and not isinstance(error, NoTarget | NoAttention)
    # A refusal of the right call says more than one of a wrong guess.
    refusals.sort(key=lambda each: (isinstance(each, NoTarget), isinstance(each, NotBetweenTokens)))
    if refusals and not (isinstance(refusals[0], NoTarget) and any(each.call.unknown for each in failed)):
        raise refusals[0]
    if not failed:
        raise InputError(say("wrap.no_attention"))
    # Of two that got as far, the one that lacks something other than its target says more.
    best = max(failed, key=lambda it: (it.progress, not all(TARGET_NAME.search(slot.name) for slot in it.call.unknown)))
    raise InputError(f"{best.failure} {_advice(best.call)}".strip()) from best.failure


def _may_be_called_wrongly(ran: Attempt, flaw: NotBetweenTokens) -> bool:
    """Tell a module that reads [length, batch] from one that reads [batch, length] and forgot batch_first=True.

    The first takes [1, 7] for seven sentences, so seven equal tokens get seven equal answers.
    """
    if flaw.form != "sequence_first" or ran.call.tokens_first:
        return ran.call.tokens_first or bool(ran.call.fixed) or flaw.shape[-1] > 16
    output = ran.trace.output.nan_to_num(0, 0, 0)
    count = ran.trace.inputs[-1].size(1)
    if count not in output.shape:
        return False
    return bool(output.diff(dim=output.shape.index(count)).abs().max() <= 1e-3 * output.abs().max())


def _advice(call: Call) -> str:
    """Return the line to paste for a call that never ran, if one could help."""
    if call.function:
        return ""
    example = example_call(call)
    if call.unknown:
        return say("wrap.arguments", names=", ".join(slot.name for slot in call.unknown), call=example)
    if not any(isinstance(each, nn.Embedding) for each in call.module.modules()):
        return say("wrap.vectors")
    # With nothing left to fill in, the example would be the call that has just failed.
    return say("wrap.other_call", call=example if "..." in example else f"{example.partition(':')[0]}: module(...)")
