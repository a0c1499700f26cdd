"""Hooks that bring to the tap what passes between a Hugging Face model's layers, and into its output matrix.

They are put on once and keep nothing. Outside a request they do nothing.
"""

from functools import partial
from typing import Any

from torch import Tensor, nn

from attention_lab.model import now_in, tap
from attention_lab.runners.quick_linear import quick_linear

from .attention import current_pass


def hook_layers(model: Any) -> None:
    """Put the hooks on. A stack's layers are taken to be the members of a ModuleList that is inside no other."""
    from transformers.pytorch_utils import Conv1D

    # A copy of another runner's model has the hooks already.
    if getattr(model, "reaches_tap", False):
        return
    model.reaches_tap = True
    for layer in _layers(model):
        layer.register_forward_pre_hook(_before_layer, with_kwargs=True)
        layer.register_forward_hook(_after_layer)
    if isinstance(output := model.get_output_embeddings(), nn.Linear):
        output.register_forward_pre_hook(_before_output)
    for each in model.modules():
        if type(each) in (nn.Linear, Conv1D) and "forward" not in vars(each):
            each.forward = partial(_multiply, each)


def tap_positions(module: nn.Module, inputs: object, encoding: Tensor) -> Tensor:
    """A forward hook for the table of positions that a stack adds to its embeddings."""
    if (current := current_pass()) is None:
        return encoding
    now_in(current.kinds[module])
    return tap("positions", encoding)


def _layers(module: nn.Module) -> list[nn.Module]:
    if isinstance(module, nn.ModuleList):
        return list(module)
    return [layer for child in module.children() for layer in _layers(child)]


def _multiply(module: Any, x: Tensor) -> Tensor:
    """Apply a Linear, or GPT-2's Conv1D, which stores its matrix the other way round, by the quicker kernel."""
    if current_pass() is None:
        return type(module).forward(module, x)
    return quick_linear(x, module.weight if isinstance(module, nn.Linear) else module.weight.T, module.bias)


def _before_layer(layer: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if (current := current_pass()) is None or current.layers[stack := current.kinds[layer]]:
        return None
    now_in(stack)
    if args and isinstance(args[0], Tensor):
        return (tap("state", args[0]), *args[1:]), kwargs
    return args, {name: tap("state", it) if name == "hidden_states" else it for name, it in kwargs.items()}


def _after_layer(layer: nn.Module, args: object, output: Any) -> Any:
    if (current := current_pass()) is None:
        return None
    stack = current.kinds[layer]
    now_in(stack, current.layers[stack])
    current.layers[stack] += 1
    if isinstance(output, Tensor):
        return tap("state", output)
    return (tap("state", output[0]), *output[1:]) if type(output) is tuple else None


def _before_output(module: nn.Module, args: tuple[Tensor]) -> Tensor | None:
    if current_pass() is None:
        return None
    now_in("output")
    return tap("last_state", args[0])
