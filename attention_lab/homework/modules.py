"""What every nn.Module of a student's must get right, whatever it computes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from .diagnosis import Faults, call, close, compare, expect
from .report import Mistake


def make(kind: Callable[..., Any], *arguments: object) -> Any:
    """With random weights: new biases are 0 and new norms are all alike, which would hide a mix-up."""
    module = expect(kind(*arguments), nn.Module, "module")
    for parameter in module.parameters():
        if parameter.ndim == 1:
            parameter.add_(0.3 * torch.randn_like(parameter))
        else:
            parameter.normal_(std=parameter.size(-1) ** -0.5)
    return module.eval()


def require(module: nn.Module, kinds: Mapping[str, type[nn.Module]]) -> None:
    """The attributes that the stub names are there, and each is a layer of its own."""
    seen: dict[nn.Module, str] = {}
    for name, kind in kinds.items():
        layer = getattr(module, name, None)
        if not isinstance(layer, kind):
            package = "nn" if kind.__module__.startswith("torch") else "attention_lab.model"
            raise Mistake("attribute", owner=type(module).__name__, name=name, kind=f"{package}.{kind.__name__}")
        if seen.setdefault(layer, name) != name:
            raise Mistake("shared_layer", first=seen[layer], second=name)


def require_linear(module: nn.Module, sizes: Mapping[str, tuple[int, int]]) -> None:
    require(module, dict.fromkeys(sizes, nn.Linear))
    for name, expected in sizes.items():
        layer = getattr(module, name)
        if (got := (layer.in_features, layer.out_features)) != expected:
            raise Mistake("linear_size", name=name, got=got, expected=expected)


def compare_forward(
    module: nn.Module, inputs: Sequence[Tensor], version: Callable[[Faults], Tensor], faults: Sequence[str], hint: str
) -> None:
    got = expect(call(module, *inputs), Tensor, "tensor")
    if got.isfinite().all() and not close(got, call(module, *inputs)):
        raise Mistake("unrepeatable")
    try:
        compare(got, version, faults, "batch, length, d_model", hint)
    except Mistake as mistake:
        if "differs" in mistake.keys:
            _check_gradients(module, inputs)
        raise
    _check_gradients(module, inputs)


def _check_gradients(module: nn.Module, inputs: Sequence[Tensor]) -> None:
    module.zero_grad()
    with torch.enable_grad():
        total = call(module, *inputs).sum()
        try:
            if total.requires_grad:
                total.backward()
        except RuntimeError as error:
            raise Mistake("backward") from error
    if unused := [name for name, parameter in module.named_parameters() if parameter.grad is None]:
        raise Mistake("unused", names=", ".join(dict.fromkeys(name.split(".")[0] for name in unused)))
