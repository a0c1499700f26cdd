"""Exercise 3: multi-head attention (section 3.2.2, and the right of figure 2).

    MultiHead(Q, K, V) = Concat(head_1, ..., head_h) W_O
    head_i             = Attention(Q W_Q_i, K W_K_i, V W_V_i)

One head gives each query one mixture. With h heads, each of width d_k = d_model / h, a word can look at
several things at once for the same cost. The h small matrices W_Q_i are kept side by side in one
d_model × d_model layer, so you project once, and then cut the result into heads.

You need not have finished exercise 2: `attention(q, k, v, mask)`, imported below, returns the output and the weights.

    attention-lab check ex3_multi_head.py
"""

import torch  # noqa: F401
from jaxtyping import Bool, Float
from torch import Tensor, nn

from attention_lab.model import attention  # noqa: F401


def split_heads(x: Float[Tensor, "batch length d_model"], n_heads: int) -> Float[Tensor, "batch head length d_k"]:
    """Head 0 gets the first d_k numbers of every token, head 1 the next d_k, and so on.

    The right shape is not enough. Try it on `torch.arange(12.0).view(1, 3, 4)`, and see where each number goes.
    """
    raise NotImplementedError


def merge_heads(x: Float[Tensor, "batch head length d_k"]) -> Float[Tensor, "batch length d_model"]:
    """The paper's Concat. It undoes `split_heads`."""
    raise NotImplementedError


class MultiHeadAttention(nn.Module):
    def __init__(self, d_model: int, n_heads: int) -> None:
        """Make four `nn.Linear` layers: `self.w_q`, `self.w_k`, `self.w_v` and `self.w_o`. Biases are optional."""
        super().__init__()
        self.n_heads = n_heads
        raise NotImplementedError

    def forward(
        self,
        x: Float[Tensor, "batch query d_model"],
        context: Float[Tensor, "batch key d_model"],
        mask: Bool[Tensor, "batch query key"],
    ) -> Float[Tensor, "batch query d_model"]:
        """Queries come from `x`; keys and values come from `context`. In self-attention the two are the same.

        Project, split, attend, merge, and project again. `mask` is True where a query may look. It holds for
        every head, but it has no head axis yet, and broadcasting lines axes up from the right.
        """
        raise NotImplementedError


# Questions
# 1. How many parameters does your layer have with 1 head, and with 8?
# 2. Without W_O, which numbers of the output could head 0 affect?
