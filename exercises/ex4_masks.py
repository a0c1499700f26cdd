"""Exercise 4: the masks (section 3.2.3).

Scores have the shape [batch, head, query, key]. A mask is a boolean tensor that broadcasts to that shape:
axes line up from the right, and an axis of size 1 is repeated. True means "may look".

    attention-lab check ex4_masks.py
"""

import torch  # noqa: F401
from jaxtyping import Bool, Int
from torch import Tensor

from attention_lab.model import PAD  # noqa: F401


def padding_mask(ids: Int[Tensor, "batch length"]) -> Bool[Tensor, "batch 1 1 key"]:
    """Short sentences in a batch are filled up with the id `PAD`. No query may look at those keys.

    Leave the padding's own queries alone. Their outputs are never used, and a row with nothing to look at is NaN.
    """
    raise NotImplementedError


def causal_mask(length: int) -> Bool[Tensor, "query key"]:
    """In training the decoder is given the whole translation at once, and at each position predicts the next token.

    So a query may look at itself and at earlier positions, but not at later ones, which hold the answer.
    Draw the 3 × 3 case on paper first, with a row for each query.
    """
    raise NotImplementedError


def target_mask(ids: Int[Tensor, "batch length"]) -> Bool[Tensor, "batch 1 query key"]:
    """The decoder's self-attention: a query may look at a key that is neither later nor padding."""
    raise NotImplementedError


# Questions
# 1. With no causal mask, the training loss falls faster. Why are the translations then useless?
# 2. Which of these masks does cross attention need, and is it made from the source or from the target?
