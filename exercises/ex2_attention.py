"""Exercise 2: scaled dot-product attention (section 3.2.1, equation 1, and the left of figure 2).

    Attention(Q, K, V) = softmax(Q Kᵀ / √d_k) V

A query asks, and each key says how well it fits: that is its score. Softmax turns one query's scores into
weights that sum to 1, and the query's output is the values, mixed by those weights.

    attention-lab check ex2_attention.py
"""

import math  # noqa: F401

import torch  # noqa: F401
from jaxtyping import Bool, Float
from torch import Tensor


def attention(
    q: Float[Tensor, "batch head query d_k"],
    k: Float[Tensor, "batch head key d_k"],
    v: Float[Tensor, "batch head key d_v"],
    mask: Bool[Tensor, "..."] | None = None,
) -> tuple[Float[Tensor, "batch head query d_v"], Float[Tensor, "batch head query key"]]:
    """Returns the output, and the weights.

    1. Score every query against every key. `@` multiplies the last two axes, and keeps the others.
    2. Scale the scores.
    3. If there is a mask, see to it that a blocked key ends with a weight of 0, and that the others still sum
       to 1. The mask is True where a query may look, and broadcasts to [batch, head, query, key].
       Every query may look at one key at least.
    4. Turn the scores into weights, and mix the values.

    There may be more keys than queries, and d_v need not be d_k.
    """
    raise NotImplementedError


# Questions
# 1. Draw q and k from torch.randn with d_k = 4, 64 and 1024. How does the variance of q · k grow?
#    What happens to the largest weight if you leave out the scaling?
# 2. Shuffle the keys and the values in the same way. What changes in the output?
