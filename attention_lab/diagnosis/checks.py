"""`lab.diagnose`: the checks, in an order that names a cause and keeps quiet about its effects."""

from collections.abc import Iterator

import torch
from torch import nn

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.wrapped.operations import on_trial
from attention_lab.runners.wrapped.runner import Undrawable, WrappedRunner
from attention_lab.runners.wrapped.wrap import wrap

from .arithmetic import heads_mixed, not_a_number, same_projection, softmax_axis, softmax_twice, wrong_scale
from .batches import batch_mixed
from .behaviour import ignores_source, no_positions, random_in_eval
from .findings import Diagnosis, Finding, Note
from .grid import Grid
from .masks import cross_masked, inverted_masks, padding_leaks, sees_future
from .parts import unregistered_layers, unused_layers
from .subject import Subject


def diagnose(model: BaseRunner | nn.Module) -> Diagnosis:
    """Return the bugs in what `wrap` returned, or in a module that `wrap` needs no help with."""
    if isinstance(model := as_wrapped(model), Undrawable):
        flaw = model.flaw
        name = "batch_mixed" if flaw.form == "sequence_first" else "heads_mixed"
        finding = Finding(
            name, flaw.form, {"shape": flaw.shape}, flaw.line, Grid.of("open", torch.eye(5), torch.eye(5) == 0)
        )
        return Diagnosis([finding, Note("mend_first")])
    with on_trial(model.call.parameters, model.device):
        return Diagnosis(_results(Subject(model)))


def as_wrapped(model: BaseRunner | nn.Module) -> WrappedRunner | Undrawable:
    model = wrap(model) if isinstance(model, nn.Module) else model
    if not isinstance(model, WrappedRunner | Undrawable):
        raise InputError(say("diagnosis.not_wrapped"))
    return model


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
    # The padding check gives a model that needs equal lengths a longer target as well, which it would see.
    if crossed or (future and subject.call.equal):
        yield Note("mend_first")
    else:
        yield from padding_leaks(subject)
    yield from no_positions(subject)
    yield from batch_mixed(subject)
