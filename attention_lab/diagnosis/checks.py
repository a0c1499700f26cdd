"""`lab.diagnose`: the checks, in an order that names a cause and keeps quiet about its effects."""

from collections.abc import Iterator

import torch
from torch import nn

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.wrapped.runner import WrappedRunner
from attention_lab.runners.wrapped.survey import NotBetweenTokens
from attention_lab.runners.wrapped.undrawable import Undrawable
from attention_lab.runners.wrapped.wrapping import wrap

from .arithmetic import heads_mixed, not_a_number, same_projection, softmax_axis, softmax_twice, wrong_scale
from .batches import batch_mixed
from .behaviour import ignores_source, no_positions, random_in_eval
from .findings import Diagnosis, Finding, Note
from .grid import Grid
from .masks import cross_masked, inverted_masks, padding_leaks, sees_future
from .parts import unregistered_layers, unused_layers
from .subject import Subject


@torch.no_grad()
def diagnose(model: BaseRunner | nn.Module) -> Diagnosis:
    """Return the bugs in what `wrap` returned, or in a module that `wrap` needs no help with."""
    model = wrap(model) if isinstance(model, nn.Module) else model
    if isinstance(model, Undrawable):
        return Diagnosis([_tokens_apart(model.flaw), Note("mend_first")])
    if not isinstance(model, WrappedRunner):
        raise InputError(say("diagnosis.not_wrapped"))
    with torch.autocast(model.device.type, torch.bfloat16, enabled=False):
        return Diagnosis(_results(Subject(model)))


def _results(subject: Subject) -> Iterator[Finding | Note]:
    # Each of these spoils the weights or the output, so that the other checks of behaviour would mislead.
    causes = [*heads_mixed(subject), *softmax_axis(subject)] or [*inverted_masks(subject), *not_a_number(subject)]
    yield from causes
    yield from (deaf := [] if causes else [*ignores_source(subject)])
    yield from unregistered_layers(subject)
    yield from (twice := [*same_projection(subject)])
    if not deaf and not twice:
        yield from unused_layers(subject)
    yield from wrong_scale(subject)
    yield from softmax_twice(subject)
    if causes or deaf:
        yield Note("mend_first")
        return
    yield from random_in_eval(subject)
    yield from (crossed := [*cross_masked(subject)])
    yield from (future := [*sees_future(subject)])
    # The padding check gives such a model a longer target as well, which it would see.
    if crossed or (future and subject.callee.inputs == 2 and len(set(subject.model.trial_lengths[0])) == 1):
        yield Note("mend_first")
    else:
        yield from padding_leaks(subject)
    yield from no_positions(subject)
    yield from batch_mixed(subject)


def _tokens_apart(flaw: NotBetweenTokens) -> Finding:
    name = "batch_mixed" if flaw.form == "sequence_first" else "heads_mixed"
    alone = torch.eye(5)
    return Finding(name, flaw.form, {"shape": flaw.shape}, flaw.line, Grid.of("open", alone, alone == 0))
