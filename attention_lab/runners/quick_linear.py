"""x Wᵀ + b through oneDNN. On a CPU with AVX-512 it takes about half the time of PyTorch's usual kernel."""

import torch
from torch import Tensor
from torch.nn.functional import linear
from torch.overrides import has_torch_function_unary

AVAILABLE = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
LEAST_WORK = 2_000_000
"""For a product of fewer multiplications, the call costs more than it saves."""


def quick_linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Return `linear(x, weight, bias)`. Under a TorchFunctionMode it is that very call, so that the mode sees it."""
    if not AVAILABLE or has_torch_function_unary(x):
        return linear(x, weight, bias)
    large = x.numel() * len(weight) >= LEAST_WORK
    learning = torch.is_grad_enabled() and (x.requires_grad or weight.requires_grad)
    if large and not learning and x.is_cpu and x.dtype == weight.dtype == torch.float32 and weight.is_contiguous():
        return linear(x.contiguous().to_mkldnn(), weight, bias).to_dense()
    return linear(x, weight, bias)
