"""`lab.wrap`: from a torch module to a model that is ready to run."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import nn

from attention_lab.bounds import in_range, listed, whole
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.base import BaseRunner

from .calling import Callee
from .choosing import attempts, first_that_opens
from .opening import opened
from .operations import RandomForZeros
from .runner import WrappedRunner
from .survey import NotBetweenTokens
from .twin import uncompiled
from .undrawable import Undrawable
from .vocabulary import is_transform, vocabularies_inside, vocabulary_of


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
    pictures = is_transform(tokenizer) and not _looks_up_words(module)
    transform, tokenizer = (tokenizer, None) if pictures else (None, tokenizer)
    roles = {"start": start, "end": end, "pad": pad}
    known = {role: whole(role, token) for role, token in roles.items() if token is not None}
    given = [vocabulary_of(tokenizer if each is None else each) for each in (None, target_tokenizer)]
    inside = vocabularies_inside(module) if tokenizer is None and target_tokenizer is None else []
    held = [inside[0], inside[-1]] if inside else given
    for source, target in (given, held):
        source.roles |= {role: token for role, token in known.items() if target_tokenizer is None or role == "pad"}
        target.roles |= known
    open = partial(opened, labels=labels, writes=True if causal is None and start is not None else causal)
    callee = Callee(module)
    try:
        with torch.autocast(callee.device.type, torch.bfloat16, enabled=False), RandomForZeros(callee.parameters):
            found = first_that_opens(module, attempts(module, call, given, held, transform), open)
    except NotBetweenTokens as flaw:
        return Undrawable(module, flaw)
    for role, token in known.items():
        in_range(role, token, 0, found.inputs[0 if role == "pad" else -1].size - 1)
    return WrappedRunner(found, labels, causal, examples)


def _looks_up_words(module: nn.Module) -> bool:
    """A model for pictures may have an embedding too, but only for its positions."""
    parts = list(module.modules())
    return any(isinstance(each, nn.Embedding) for each in parts) and not any(
        isinstance(each, nn.Conv2d) for each in parts
    )


def _checked(module: Any) -> nn.Module:
    if isinstance(module, type) or not isinstance(module, nn.Module):
        raise InputError(say("wrap.not_module", type=getattr(module, "__name__", type(module).__name__)))
    if isinstance(module, torch.jit.ScriptModule):
        raise InputError(say("wrap.scripted"))
    return module.module if isinstance(module, nn.DataParallel) else uncompiled(module)


def _texts(name: str, given: Any) -> list[str]:
    texts = listed(name, given, str)
    if name == "labels" and (twice := [each for each, count in Counter(texts).items() if count > 1]):
        raise InputError(say("wrap.label_twice", label=twice[0]))
    return [str(each) for each in texts]
