"""`lab.wrap`: from a torch module to a model that is ready to run."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import nn

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.base import BaseRunner
from attention_lab.runs.intervention import whole

from .calling import Callee
from .opening import NoTarget, marks_for, opened
from .operations import RandomForZeros, Repeatable
from .pictures import taking_pictures
from .runner import WrappedRunner
from .searching import UNEQUAL, Attempt, attempt, other_feeds, running_call, without_batch
from .signatures import example_call, guesses, unknown_arguments
from .survey import NotBetweenTokens
from .twin import uncompiled
from .undrawable import Undrawable
from .vocabulary import Vocabulary, is_transform, vocabularies_inside, vocabulary_of


@torch.no_grad()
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
    causal: bool | None = None,
    examples: Sequence[str] = (),
) -> BaseRunner:
    """Open any torch module, unchanged, as a model to `run`, edit, `serve` and `diagnose`. See docs/your-model.md.

    The lab works out how to call it. `call` takes its place, as `call(ids)` or `call(source, target)`.
    """
    module = _checked(module)
    labels, examples = labels and _texts("labels", labels), _texts("examples", examples)
    transform, tokenizer = (tokenizer, None) if is_transform(tokenizer) else (None, tokenizer)
    roles = {
        role: whole(role, token)
        for role, token in {"start": start, "end": end, "pad": pad}.items()
        if token is not None
    }
    vocabularies = _vocabularies(module, tokenizer, target_tokenizer, roles)
    writes = True if causal is None and start is not None else causal
    failed: list[Attempt] = []
    refusals: list[InputError] = []
    stand_ins = RandomForZeros(Callee(module).parameters)
    with torch.autocast(Callee(module).device.type, torch.bfloat16, enabled=False), stand_ins:
        for ran in _attempts(module, call, vocabularies, transform):
            if ran.failure:
                failed.append(ran)
                continue
            try:
                found = opened(ran, vocabularies, labels, writes)
            except NotBetweenTokens as flaw:
                if not _may_be_called_wrongly(ran, flaw):
                    return Undrawable(module, flaw)
                refusals += [] if ran.callee.tokens_first and flaw.form == "sequence_first" else [flaw]
                continue
            except InputError as error:
                refusals.append(error)
                continue
            for role, token in roles.items():
                if not 0 <= token < (size := found.inputs[0 if role == "pad" else -1].size):
                    raise InputError(say("error.range", name=role, value=token, low=0, high=size - 1))
            return WrappedRunner(found, labels, causal, examples)
    unknown = any(unknown_arguments(each.callee) for each in failed)
    # A refusal of the right call says more than one of a wrong guess.
    refusals.sort(key=lambda each: (isinstance(each, NoTarget), isinstance(each, NotBetweenTokens)))
    if not refusals or (unknown and isinstance(refusals[0], NoTarget)):
        raise _never_ran(module, failed)
    if isinstance(refusals[0], NotBetweenTokens):
        return Undrawable(module, refusals[0])
    raise refusals[0]


def _attempts(module: nn.Module, call: Any, vocabularies: Sequence[Vocabulary], transform: Any) -> Iterator[Attempt]:
    """Yield the best try at each way of calling the module, the likeliest way first."""
    callees, looked_up = list(guesses(module, call)), False
    for callee in callees if not transform else ():
        ways = [{}, {"tokens_first": True}, {"feed": without_batch}, {"cuts_last": True}]
        for each in (replace(callee, **way) for way in ways):  # type: ignore[arg-type]
            yield (ran := running_call(each, marks_for(each, vocabularies)))
            looked_up |= bool(ran.watched.lookups) or not ran.failure
    for callee in callees if not looked_up else ():
        if pictures := taking_pictures(callee, transform):
            yield attempt(pictures, [pictures.fixed] * len(UNEQUAL), [1])
        for each in other_feeds(callee, vocabularies):
            yield running_call(each, marks_for(each, vocabularies))


def _may_be_called_wrongly(ran: Attempt, flaw: NotBetweenTokens) -> bool:
    """Tell a module that reads [length, batch] from one that reads [batch, length] and forgot batch_first=True.

    The first takes [1, 7] for seven sentences, so seven equal tokens get seven equal answers.
    """
    if flaw.form != "sequence_first" or ran.callee.tokens_first:
        return ran.callee.tokens_first or bool(ran.callee.fixed) or flaw.shape[-1] > 16
    with Repeatable():
        output = ran.callee(*ran.rows).nan_to_num(0, 0, 0)
    count = ran.rows[-1].size(1)
    rows = output.movedim(output.shape.index(count), 0) if count in output.shape else None
    return rows is not None and torch.allclose(
        rows, rows[:1].expand_as(rows), rtol=0, atol=1e-3 * float(rows.abs().max())
    )


def _never_ran(module: nn.Module, failed: Sequence[Attempt]) -> InputError:
    """Give the error of the try that got furthest, and the line to paste if one could help."""
    if not failed:
        return InputError(say("wrap.no_forward", name=type(module).__name__))
    furthest = max(failed, key=lambda each: (each.calls, bool(unknown_arguments(each.callee))))
    error, callee = furthest.failure, furthest.callee
    if callee.call:
        advice = ""
    elif unknown := unknown_arguments(callee):
        advice = say("wrap.arguments", names=", ".join(unknown), call=example_call(callee))
    elif not any(isinstance(each, nn.Embedding) for each in module.modules()):
        advice = say("wrap.vectors")
    else:
        advice = say("wrap.other_call", call=example_call(callee))
    refusal = InputError(f"{error} {advice}".strip())
    refusal.__cause__ = error
    return refusal


def _vocabularies(module: nn.Module, tokenizer: Any, target_tokenizer: Any, roles: dict[str, int]) -> list[Vocabulary]:
    """Return the source's and the target's. With no tokenizer, those that the module holds will do."""
    held = vocabularies_inside(module) if tokenizer is None and target_tokenizer is None else []
    if held:
        source, target = held[0], held[-1]
    else:
        source, target = (vocabulary_of(tokenizer if each is None else each) for each in (None, target_tokenizer))
    source.roles |= {role: token for role, token in roles.items() if target_tokenizer is None or role == "pad"}
    target.roles |= roles
    return [source, target]


def _checked(module: Any) -> nn.Module:
    if isinstance(module, type) or not isinstance(module, nn.Module):
        raise InputError(say("wrap.not_module", type=getattr(module, "__name__", type(module).__name__)))
    if isinstance(module, torch.jit.ScriptModule):
        raise InputError(say("wrap.scripted"))
    return module.module if isinstance(module, nn.DataParallel) else uncompiled(module)


def _texts(name: str, given: Any) -> list[str]:
    texts = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [None]
    if not all(isinstance(each, str) for each in texts):
        raise InputError(say("error.list", name=name, member="str"))
    if name == "labels" and (twice := [each for each, count in Counter(texts).items() if count > 1]):
        raise InputError(say("wrap.label_twice", label=twice[0]))
    return [str(each) for each in texts]
