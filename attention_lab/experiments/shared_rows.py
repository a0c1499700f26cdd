"""Many copies of one input in a batch, each paid for only from where it parts from the first.

A copy that is patched in layer n is the first copy over again in the layers before, and in a decoder at the
positions before the first changed token. The matrix products, which are nearly all the work, skip those rows.
"""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from attention_lab.runners.quick_linear import quick_linear

INPUT_OF = {torch.nn.functional.linear: 0, torch.addmm: 1}
"""Which argument has the rows."""
ROUNDING = 1e-6
"""Equal rows may come out of a batched kernel this far apart, as a share of their largest entry."""


class SharedRows(TorchFunctionMode):
    """A mode in which a matrix product skips the rows that equal the first copy's. It knows nothing of the model."""

    def __init__(self, copies: int) -> None:
        super().__init__()
        self.copies = copies

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        at = INPUT_OF.get(func)
        if at is None or kwargs or args[at].shape[:-1].numel() % self.copies:
            return func(*args, **kwargs or {})
        x = args[at]
        rows = x.reshape(self.copies, -1, x.size(-1))
        fresh = ~((rows - rows[0]).abs_().amax(dim=-1) <= ROUNDING * rows[0].abs().amax(dim=-1))
        fresh[0] = True
        multiply: Callable[..., Any] = func if at else quick_linear
        found = multiply(*args[:at], rows[fresh], *args[at + 1 :])
        source = torch.arange(rows.size(1), device=x.device).repeat(self.copies, 1)
        source[fresh] = torch.arange(len(found), device=x.device)
        return found.index_select(0, source.flatten()).view(*x.shape[:-1], -1)
