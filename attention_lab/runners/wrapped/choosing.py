"""Goes through the ways of calling a module, and takes the first that shows attention between its tokens."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import nn

from attention_lab.locales import say
from attention_lab.model import InputError

from .arguments import TARGET_NAME
from .opening import NoTarget, Opened, marks_for
from .operations import Repeatable
from .pictures import taking_pictures
from .searching import Attempt, attempt, other_feeds, running_call, without_batch
from .signatures import example_call, guesses, unknown_arguments
from .survey import NoAttention, NotBetweenTokens
from .vocabulary import Vocabulary

Vocabularies = Sequence[Vocabulary]
"""The source's and the target's."""


def attempts(
    module: nn.Module, call: Any, given: Vocabularies, held: Vocabularies, transform: Any
) -> Iterator[tuple[Attempt, Vocabularies]]:
    """Yield the best try at each way of calling the module, the likeliest way first.

    A module that takes no ids is tried with pictures and with text. For that, the vocabularies that it `held` will do.
    """
    callees, takes_ids = list(guesses(module, call)), False
    for callee in callees if not transform else ():
        others = (
            replace(callee, tokens_first=True),
            replace(callee, feed=without_batch),
            replace(callee, cuts_last=True),
        )
        for each in (callee, *others):
            yield (ran := running_call(each, marks_for(each, given))), given
            takes_ids |= bool(ran.watched.lookups) or not ran.failure
    for callee in callees if not takes_ids else ():
        if pictures := taking_pictures(callee, transform):
            yield attempt(pictures, [pictures.fixed] * 2, [1]), given
        for each in other_feeds(callee, held):
            yield running_call(each, marks_for(each, held)), held


def first_that_opens(
    module: nn.Module, tries: Iterator[tuple[Attempt, Vocabularies]], open: Callable[[Attempt, Vocabularies], Opened]
) -> Opened:
    """If none opens, raise the error that says most about why."""
    failed: list[Attempt] = []
    refusals: list[InputError] = []
    read_rightly = False
    for ran, vocabularies in tries:
        # Attention between the tokens has been seen, so another order of the axes could open only by accident.
        if read_rightly and (ran.callee.tokens_first or ran.callee.feed):
            continue
        if ran.failure or (ran.callee.cuts_last and ran.callee.fixed):
            failed += [ran] if ran.failure else []
            continue
        try:
            return open(ran, vocabularies)
        except NotBetweenTokens as flaw:
            if not _may_be_called_wrongly(ran, flaw):
                raise
            refusals += [] if ran.callee.tokens_first and flaw.form == "sequence_first" else [flaw]
        except InputError as error:
            refusals.append(error)
            read_rightly |= not ran.callee.fixed and not isinstance(error, NoTarget | NoAttention)
    # A refusal of the right call says more than one of a wrong guess.
    refusals.sort(key=lambda each: (isinstance(each, NoTarget), isinstance(each, NotBetweenTokens)))
    if not refusals or (isinstance(refusals[0], NoTarget) and any(unknown_arguments(each.callee) for each in failed)):
        raise _never_ran(module, failed)
    raise refusals[0]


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
    furthest = max(
        failed,
        key=lambda each: (each.calls, any(not TARGET_NAME.search(name) for name in unknown_arguments(each.callee))),
    )
    error, callee = furthest.failure, furthest.callee
    if callee.call:
        advice = ""
    elif unknown := unknown_arguments(callee):
        advice = say("wrap.arguments", names=", ".join(unknown), call=example_call(callee))
    elif not any(isinstance(each, nn.Embedding) for each in module.modules()):
        advice = say("wrap.vectors")
    else:
        # With nothing left to fill in, the example would be the call that has just failed.
        call = example_call(callee)
        advice = say("wrap.other_call", call=call if "..." in call else "call=lambda ids: module(...)")
    refusal = InputError(f"{error} {advice}".strip())
    refusal.__cause__ = error
    return refusal
