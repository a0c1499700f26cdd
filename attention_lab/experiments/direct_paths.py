"""A forward pass whose gradient follows only the direct paths to the logits. Its values are the ordinary ones.

The embedding, each head, each feed-forward network and the biases are each multiplied by a gate of 1. No gradient
goes through a sublayer, and every norm's scale is held. The logits are then linear in the gates, so the gradient
of a gate is what its part adds to them. If a model has a path that is not provided for, the parts miss their sum.
"""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor
from torch.nn import Parameter
from torch.overrides import TorchFunctionMode

from attention_lab.model import Site
from attention_lab.runners.quick_linear import quick_linear
from attention_lab.runs.run import Task

ACTIVATIONS = ("gelu", "relu", "silu", "tanh")
PRODUCTS = ("matmul", "einsum", "conv1d")


class _OutputMatrix(torch.autograd.Function):
    """x Wᵀ. Only two logits have a gradient, so the way back reads their rows of W and not the whole vocabulary's."""

    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor) -> Tensor:
        context.weight = weight
        return quick_linear(x, weight)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        used = gradient.flatten(end_dim=-2).any(dim=0)
        return gradient[..., used] @ context.weight[used].to(gradient.dtype), None


class _HeadsMatrix(_OutputMatrix):
    """x W_Oᵀ. A direct path stays at its position, so the way back skips the rows that have no gradient."""

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        used, back = gradient.any(dim=-1), gradient.new_zeros(*gradient.shape[:-1], context.weight.size(1))
        back[used] = gradient[used] @ context.weight.to(gradient.dtype)
        return back, None


class DirectPaths(TorchFunctionMode):
    """The mode that the pass runs in. Its `listen` goes on the tap, to learn where the pass is."""

    def __init__(self, task: Task, device: torch.device) -> None:
        super().__init__()

        def gates(*shape: int) -> Tensor:
            return torch.ones(shape, device=device, requires_grad=True)

        self._stack, self._layers = task.stack, task.sizes[task.stack][0]
        kinds = [kind for kind in task.axes if (kind == "encoder") == (task.stack == "encoder")]
        self.head_gates = {kind: gates(*task.sizes[kind]) for kind in kinds}
        self.feed_gates, self.embedding_gate, self.bias_gate = gates(self._layers), gates(), gates()
        self._depth, self._w_o_is_next = 0, False
        self.rounding = 0.0
        """The precision of the coarsest type that the pass has worked in."""

    def listen(self, site: Site, x: Any) -> Any:
        if site.name == "state" and site.place == self._stack:
            self._depth = 0 if site.layer is None else site.layer + 1
            return x if self._depth else x.detach() * self.embedding_gate
        if site.name == "heads" and site.place in self.head_gates:
            self._w_o_is_next = True
            return x.detach() * self.head_gates[site.place][site.layer, :, None, None]
        return x

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        kwargs, name = kwargs or {}, getattr(func, "__name__", "").strip("_")
        traced = [isinstance(each, Tensor) and each.requires_grad and not isinstance(each, Parameter) for each in args]
        if any(traced):
            self.rounding = max(self.rounding, torch.finfo(args[traced.index(True)].dtype).eps)
        else:
            return (quick_linear if name == "linear" and not kwargs else func)(*args, **kwargs)
        if name == "linear":
            return self._linear(*args, **kwargs)
        if name == "addmm":
            return self._linear(args[1], args[2].T, args[0])
        if name == "layer_norm":
            return self._layer_norm(*args, **kwargs)
        if name == "rms_norm":
            return self._rms_norm(*args, **kwargs)
        if name in PRODUCTS and self._depth < self._layers and any(isinstance(each, Parameter) for each in args):
            return self._other_product(func, args, kwargs)
        if name in ("mul", "div", "truediv") and traced == [True, True]:
            # One is the scale of a norm, the factor of an activation or the weights of a pooling, and is never larger.
            x, factor = args[::-1] if name == "mul" and args[0].numel() < args[1].numel() else args
            return func(x, factor.detach())
        if name == "add" and isinstance(args[1], Parameter):
            return self._with_bias(*args)
        if self._depth == self._layers:
            return self._after_the_layers(name, func, args, kwargs)
        return func(*args, **kwargs)

    def _linear(self, x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        if self._depth == self._layers:
            return self._with_bias(_OutputMatrix.apply(x, weight), bias)
        if self._w_o_is_next:
            self._w_o_is_next = False
            return self._with_bias(_HeadsMatrix.apply(x, weight), bias)
        # Of a layer's other matrices, only the feed-forward network's last has a direct path onward.
        return quick_linear(x.detach(), weight, bias) * self.feed_gates[self._depth]

    def _other_product(self, func: Callable[..., Any], args: Any, kwargs: Mapping[str, Any]) -> Tensor:
        """Treat a layer's matrix as `_linear` does, however it is applied."""
        if self._w_o_is_next:
            self._w_o_is_next = False
            return func(*args, **kwargs)
        held = (each.detach() if isinstance(each, Tensor) else each for each in args)
        return func(*held, **kwargs) * self.feed_gates[self._depth]

    def _layer_norm(
        self, x: Tensor, shape: Any, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
    ) -> Tensor:
        return self._with_bias(self._rms_norm(x - x.mean(dim=-1, keepdim=True), shape, weight, eps), bias)

    def _rms_norm(self, x: Tensor, shape: Any, weight: Tensor | None = None, eps: float | None = None) -> Tensor:
        eps = torch.finfo(x.dtype).eps if eps is None else eps
        scale = (x.detach().square().mean(dim=-1, keepdim=True) + eps).rsqrt()
        return x * scale * (1 if weight is None else weight)

    def _after_the_layers(self, name: str, func: Callable[..., Any], args: Any, kwargs: Mapping[str, Any]) -> Any:
        """Make one call after the last layer linear, by holding an activation's f(x) / x and a cosine's lengths."""
        if name in ACTIVATIONS:
            x = args[0].detach()
            return args[0] * torch.where(x == 0, 0, func(x.clone(), *args[1:], **kwargs) / x)
        if name == "cosine_similarity":
            first, second = (each / each.detach().norm(keepdim=True, **kwargs) for each in args)
            if not (first.requires_grad and second.requires_grad):
                return (first * second).sum(**kwargs)
            # Two texts' vectors each take half of the credit.
            return (first * second.detach() + first.detach() * second).sum(**kwargs) / 2
        if name == "add" and isinstance(args[1], Tensor) and not args[1].requires_grad:
            return self._with_bias(*args)
        return func(*args, **kwargs)

    def _with_bias(self, x: Tensor, bias: Tensor | None) -> Tensor:
        return x if bias is None else x + bias * self.bias_gate
