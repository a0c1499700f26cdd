"""The fast path: model/'s own code, run on matrices that stay in half precision, as the checkpoint has them.

Writing one token is bound by reading the weights, so half the bytes is nearly half the time. Inputs and sums
stay float32, and so nothing is lost. Packing needs an x86 CPU, and has no gradients.
"""

import logging
from functools import cache, partial
from operator import attrgetter
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.overrides import redispatch_function

from attention_lab.locales import say
from attention_lab.model import BOS, EOS, Cache, Classifier, Translator, padding_mask

Model = TypeVar("Model", bound=Translator | Classifier)

TOLERANCE = 1e-3
"""For a logit. The order of the sums alone moves one by a hundredth of this."""


class HalfMatrix:
    """x Wᵀ + b, both as `matrix(x)` and as `x @ matrix`."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        self.weight, self.bias = weight, bias
        self._packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)
        self._multiply = torch.ops.quantized.linear_dynamic_fp16.op

    def __call__(self, x: Tensor) -> Tensor:
        # Asking the packed matrix whether it overrides the operator would take longer than a small product.
        return redispatch_function(self._multiply, (), (x, self._packed), None)

    @classmethod
    def __torch_function__(cls, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return args[1](args[0]) if "matmul" in function.__name__ and isinstance(args[1], cls) else NotImplemented


class _Table(nn.Parameter):
    """The embedding table, whose transpose is the output matrix."""

    T: Any = None


def checked_twin(model: Model) -> Model | None:
    """Return a packed twin of the model. If it fails a trial against the model, log why and return None."""
    inputs = [_trial_tokens(model)] * (2 if isinstance(model, Translator) else 1)
    try:
        with torch.inference_mode():
            packed = twin(model, pack=torch.backends.quantized.engine in ("x86", "fbgemm"))
            if torch.allclose(packed(*inputs), twin(model)(*inputs), rtol=0, atol=TOLERANCE):
                return packed
        reason = say("accelerator.differs")
    except Exception as error:  # An operator that is gone, or anything at all in a student's model/.
        reason = say("accelerator.fails", error=f"{type(error).__name__}: {error}")
    logging.getLogger("attention_lab").warning(reason)
    return None


@torch.inference_mode()
def steps_equal_one_pass(model: Translator) -> bool:
    """Whether reading a target token by token gives what one pass does. With a changed causal mask it does not."""
    tokens = _trial_tokens(model)
    decode = partial(model.decode, memory=model.encode(tokens), source_mask=padding_mask(tokens))
    whole, cache = decode(tokens, cache=Cache()), Cache()
    try:
        steps = torch.cat([decode(token, cache=cache) for token in tokens.split(1, dim=1)], dim=1)
    except RuntimeError:
        return False
    return torch.allclose(steps, whole, rtol=0, atol=TOLERANCE)


def _trial_tokens(model: Translator | Classifier) -> Tensor:
    ids = [BOS, EOS + 1, model.config.vocab_size - 1, EOS][: model.config.max_length]
    return torch.tensor([ids], device=next(model.parameters()).device)


def twin(module: Any, pack: bool = False) -> Any:
    """Return the module in evaluation mode, with the same code and weights but none of nn.Module's bookkeeping.

    That bookkeeping costs more than the arithmetic when each step reads one token. The module itself is left alone.
    """
    if type(module) is nn.ModuleList:
        return [twin(each, pack) for each in module]
    if type(module) is nn.Dropout:
        return lambda x: x
    if type(module) is nn.LayerNorm:
        settings = module.normalized_shape, module.weight, module.bias, module.eps
        return lambda x: torch.layer_norm(x, *settings)
    if type(module) is nn.Linear and pack and _fits_half(module.weight):
        return HalfMatrix(module.weight, module.bias)
    made: Any = object.__new__(_called_directly(module.__class__))
    vars(made).update(vars(module), training=False)
    vars(made).update([*module.named_parameters(recurse=False), *module.named_buffers(recurse=False)])
    vars(made).update((name, twin(child, pack)) for name, child in module.named_children())
    if type(module) is nn.Embedding and pack and _fits_half(module.weight):
        vars(made)["weight"] = table = _Table(module.weight.detach(), requires_grad=False)
        table.T = HalfMatrix(module.weight)
    return made


def has_hooks(model: nn.Module) -> bool:
    """Whether the model has any hook. A twin calls none, so such a model must be run itself."""
    return any(held for module in model.modules() for name, held in vars(module).items() if name.endswith("_hooks"))


@cache
def _called_directly(kind: Any) -> type:
    return type(kind.__name__, (kind,), {"__call__": property(attrgetter("forward"))})


def _fits_half(weight: Tensor) -> bool:
    return weight.is_cpu and weight.dtype == torch.float32 and weight.half().float().equal(weight)
