"""Reads the parameters of a module's `forward`, and guesses from their names what goes where."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from torch import nn

from attention_lab.locales import say
from attention_lab.model import InputError

from .arguments import (
    MASK_NAME,
    MEMORY_NAME,
    OTHER_NAME,
    TARGET_NAME,
    Argument,
    Constant,
    Memory,
    TokenInput,
    other_arguments,
)
from .calling import Callee, Slot

Parameters = Mapping[str, inspect.Parameter]
OPTIONAL_TARGET = re.compile(r"^(tgt|trg|target|dec|decoder)(_(input_)?(ids?|in|inputs?|seq|tokens))?$")


def guesses(module: nn.Module, call: Callable[..., Any] | None) -> Iterator[Callee]:
    """Yield each way to hand the module its source and its target, the likeliest first. No mask is passed yet."""
    if call or type(module).forward is not nn.Module.forward:
        parameters = _parameters(call) if call else _with_torchs_masks(module, _parameters(module.forward))
        if call and not 1 <= len(_required(parameters) or list(parameters)[:1]) <= 2:
            raise InputError(say("wrap.call_arguments", names=", ".join(parameters)))
        for names in _token_names(parameters):
            given: dict[Slot, Argument] = {("forward", name): TokenInput(side) for side, name in enumerate(names)}
            yield _completed(Callee(module, call, {"forward": parameters}, given, len(names)))
    if not call:
        yield from _in_two_steps(module)


def example_call(callee: Callee) -> str:
    """Return a `call=` to paste, in the module's own names. Dots stand for what only its author knows."""
    tokens = {
        each.side: name
        for (_, name), each in callee.arguments.items()
        if isinstance(each, TokenInput) and each.holding == "input"
    }
    text = ""
    for method, parameters in callee.methods.items():
        known = {name: text for name in parameters if isinstance(callee.arguments.get((method, name)), Memory)}
        known |= {name: name for name in tokens.values()}
        filled = ", ".join(
            f"{name}={known.get(name, '...')}" for name in parameters if name in known or name in _required(parameters)
        )
        text = f"module({filled})" if method == "forward" else f"module.{method}({filled})"
    return f"call=lambda {', '.join(tokens[side] for side in sorted(tokens))}: {text}"


def unknown_arguments(callee: Callee) -> list[str]:
    """Return the required arguments that the lab had nothing to pass for."""
    slots = [(method, name) for method, parameters in callee.methods.items() for name in _required(parameters)]
    return [slot[1] for slot in slots if callee.arguments.get(slot) is None and not MASK_NAME.search(slot[1])]


def _parameters(function: Callable[..., Any]) -> Parameters:
    return inspect.signature(function.forward if isinstance(function, nn.Module) else function).parameters


def _with_torchs_masks(module: nn.Module, parameters: Parameters) -> Parameters:
    """A `forward` with **kwargs and one of torch's Transformers inside passes its masks on under torch's names."""
    passes_on = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    inner = next((each for each in module.modules() if isinstance(each, nn.Transformer | nn.TransformerEncoder)), None)
    masks = {name: each for name, each in _parameters(inner).items() if "mask" in name} if inner and passes_on else {}
    return {**parameters, **{name: each for name, each in masks.items() if name not in parameters}}


def _required(parameters: Parameters) -> list[str]:
    return [name for name, each in parameters.items() if each.default is each.empty and "*" not in str(each)]


def _token_names(parameters: Parameters) -> Iterator[tuple[str, ...]]:
    """Yield the names that may take the source and the target, or the only input."""
    # Hugging Face gives every argument a default.
    required = [name for name in _required(parameters) if not MASK_NAME.search(name)] or list(parameters)[:1]
    if not required:
        return
    first, *others = required
    optional = [name for name in parameters if OPTIONAL_TARGET.search(name) and name not in required]
    seconds = sorted(others + optional, key=lambda name: bool(OTHER_NAME.search(name)))
    pairs = [(first, seconds[0]), (seconds[0], first)] if seconds else []
    if TARGET_NAME.search(first) and pairs and not TARGET_NAME.search(seconds[0]):
        pairs.reverse()
    alone_first = bool(seconds and OTHER_NAME.search(seconds[0]))
    yield from [(first,), *pairs] if alone_first else [*pairs, (first,)]


def _in_two_steps(module: nn.Module) -> Iterator[Callee]:
    """Many translators have `encode` and `decode`, and no `forward`."""
    for names in (("encode", "decode"), ("encoder", "decoder")):
        if not all(callable(getattr(module, name, None)) for name in names):
            continue
        methods = {name: _parameters(getattr(module, name)) for name in names}
        sources, others = (
            [name for name in _required(each) if not MASK_NAME.search(name)] for each in methods.values()
        )
        others.sort(key=lambda name: not MEMORY_NAME.search(name))
        if sources and len(others) >= 2:
            for memory, target in (others[:2], others[1::-1]):
                given: dict[Slot, Argument] = {(names[1], name): TokenInput(0) for name in others[2:]}
                given |= {
                    (names[0], sources[0]): TokenInput(0),
                    (names[1], memory): Memory(),
                    (names[1], target): TokenInput(1),
                }
                yield _completed(Callee(module, None, methods, given, 2))
        return


def _completed(callee: Callee) -> Callee:
    """Give every mask a slot, and every other required argument the first value worth trying."""
    arguments = dict(callee.arguments)
    for method, parameters in callee.methods.items():
        for name in (name for name in parameters if (method, name) not in arguments):
            if MASK_NAME.search(name) and not isinstance(parameters[name].default, bool | int):
                arguments |= {} if callee.call else {(method, name): None}
            elif name in _required(parameters):
                side = callee.inputs - 1 if TARGET_NAME.search(name) else 0
                arguments[method, name] = other_arguments(name, side, callee.device)[0]
            elif re.search(r"(dec|tgt|trg).*(start|sos|bos)", name) and parameters[name].default is False:
                arguments[method, name] = Constant(True)
    return replace(callee, arguments=arguments)
