"""Reads the parameters of a module's `forward`, and guesses from their names what goes where."""

import dis
import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from torch import nn

from attention_lab.locales import say
from attention_lab.model import InputError

from .arguments import MEMORY, MEMORY_NAME, TARGET_NAME, Slot, TokenInput
from .call import Call

OPTIONAL_TARGET = re.compile(r"^(tgt|trg|target|dec|decoder)(_(input_)?(ids?|in|inputs?|seq|tokens))?$")
OTHER_NAME = re.compile(r"seg|type|pos|label|train|device|cache|state|offset|start", re.IGNORECASE)
"""An argument of such a name is seldom the target."""


def guesses(module: nn.Module, function: Callable[..., Any] | None) -> Iterator[Call]:
    """Yield each way to hand the module its source and its target, the likeliest first. No mask is passed yet."""
    call = Call(module, function)
    if function:
        slots = _slots("forward", function)
        if not slots or sum(slot.required for slot in slots) > 2:
            raise InputError(say("wrap.call_arguments", names=", ".join(slot.name for slot in slots)))
        yield from _in_one_step(call, slots)
        return
    if type(module).forward is not nn.Module.forward and (slots := _slots("forward", module)):
        if keys := _keys(inspect.unwrap(module.forward), slots[0].name):
            yield from _in_one_step(replace(call, in_dict=True), keys)
        yield from _in_one_step(call, slots + _masks_passed_on(module, slots))
    for methods in (("encode", "decode"), ("encoder", "decoder")):
        if all(callable(getattr(module, name, None)) for name in methods):
            yield from _in_two_steps(call, *(_slots(name, getattr(module, name)) for name in methods))
            return


def example_call(call: Call) -> str:
    """Return a `call=` to paste, in the module's own names. Dots stand for what only its author knows."""
    sides = {each.side: slot.name for slot, each in call.arguments.items() if each in (TokenInput(0), TokenInput(1))}
    text = ""
    for method, slots in call.methods.items():
        known = {slot.name: text for slot in slots if call.arguments[slot] is MEMORY} | {n: n for n in sides.values()}
        names = [slot.name for slot in slots if slot.required or slot.name in known]
        filled = ", ".join(f"{name}={known.get(name, '...')}" for name in names)
        filled = f"dict({filled})" if call.in_dict else filled
        text = f"module({filled})" if method == "forward" else f"module.{method}({filled})"
    return f"call=lambda {', '.join(sides[side] for side in sorted(sides))}: {text}"


def _slots(method: str, function: Callable[..., Any]) -> list[Slot]:
    slots = []
    for each in inspect.signature(getattr(function, "forward", function)).parameters.values():
        default = None if each.kind is each.VAR_POSITIONAL else each.default
        positional = each.default is each.empty and each.kind is not each.KEYWORD_ONLY
        if each.kind is not each.VAR_KEYWORD:
            slots.append(Slot(method, each.name, default, positional))
    return slots


def _masks_passed_on(module: nn.Module, own: Sequence[Slot]) -> list[Slot]:
    """A `forward` with **kwargs and one of torch's Transformers inside passes its masks on under torch's names."""
    inner = next((each for each in module.modules() if isinstance(each, nn.Transformer | nn.TransformerEncoder)), None)
    if inner is None or not inspect.getfullargspec(inspect.unwrap(module.forward)).varkw:
        return []
    taken = {slot.name for slot in own}
    return [slot for slot in _slots("forward", inner) if "mask" in slot.name and slot.name not in taken]


def _keys(forward: Callable[..., Any], name: str) -> list[Slot]:
    """Return the keys that the code of `forward` asks that argument for, as `name["key"]` or `name.get("key")`."""
    steps = dis.get_instructions(forward) if hasattr(forward, "__code__") else ()
    loaded = " ".join(each.argval if each.opname in ("LOAD_ATTR", "LOAD_METHOD") else each.argrepr for each in steps)
    asked = {key: get for get, key in re.findall(rf"\b{name} (get )?'(\w+)'", loaded)}
    keys = sorted(asked, key=lambda key: bool(OTHER_NAME.search(key)))
    return [Slot("forward", key, None) if asked[key] else Slot("forward", key) for key in keys]


def _for_tokens(slots: Sequence[Slot]) -> list[Slot]:
    return [slot for slot in slots if slot.required and not slot.takes_mask]


def _in_one_step(call: Call, slots: Sequence[Slot]) -> Iterator[Call]:
    # Hugging Face gives every argument a default.
    first, *others = _for_tokens(slots) or slots[:1]
    others += [slot for slot in slots if OPTIONAL_TARGET.search(slot.name) and not slot.required and slot != first]
    orders: list[tuple[Slot, ...]] = [(first,)]
    if second := min(others, key=lambda slot: bool(OTHER_NAME.search(slot.name)), default=None):
        pairs = [(first, second), (second, first)]
        if TARGET_NAME.search(first.name) and not TARGET_NAME.search(second.name):
            pairs.reverse()
        orders = [*orders, *pairs] if OTHER_NAME.search(second.name) else [*pairs, *orders]
    for order in orders:
        yield _completed(call, slots, {slot: TokenInput(side) for side, slot in enumerate(order)})


def _in_two_steps(call: Call, encode: Sequence[Slot], decode: Sequence[Slot]) -> Iterator[Call]:
    """Many translators have `encode` and `decode`, and no `forward`."""
    sources = _for_tokens(encode)
    others = sorted(_for_tokens(decode), key=lambda slot: not MEMORY_NAME.search(slot.name))
    for memory, target in (others[:2], others[1::-1]) if sources and len(others) >= 2 else ():
        given = dict.fromkeys([sources[0], *others[2:]], TokenInput(0))
        yield _completed(call, [*encode, *decode], {**given, memory: MEMORY, target: TokenInput(1)})


def _completed(call: Call, slots: Sequence[Slot], given: Mapping[Slot, object]) -> Call:
    """Give every required argument that is no mask the first value worth trying."""
    inputs = 1 + (TokenInput(1) in given.values())
    arguments = dict.fromkeys(slots)
    for slot in slots:
        if slot.required and not slot.takes_mask:
            arguments[slot] = slot.filler(inputs - 1 if TARGET_NAME.search(slot.name) else 0, call.device)
        elif slot.default is False and re.search(r"(dec|tgt|trg).*(start|sos|bos)", slot.name):
            arguments[slot] = True
    return replace(call, arguments={**arguments, **given}, inputs=inputs)
