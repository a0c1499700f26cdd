"""One matrix for Q, K and V, and only one input.

Parts: split_heads merge_heads MultiHeadAttention attention masked_attention
"""

import math

from torch import nn


class Mixer(nn.Module):
    def __init__(self, embed_dim, num_heads, p_drop=0.1, qkv_bias=True):
        super().__init__()
        self.h, self.p = num_heads, p_drop
        self.qkv, self.out = nn.Linear(embed_dim, 3 * embed_dim, qkv_bias), nn.Linear(embed_dim, embed_dim)

    def forward(self, x, mask=None):
        b, n, d = x.shape
        # bug split_no_transpose: «permute(2, 0, 3, 1, 4)» → «movedim(2, 0).reshape(3, b, self.h, n, -1)»
        q, k, v = self.qkv(x).view(b, n, 3, self.h, -1).permute(2, 0, 3, 1, 4)
        # bug scale_d_model: «d // self.h» → «d»
        # bug scale_d_k: «math.sqrt» → «float»
        # bug projection_reused: «q @ k» → «q @ q»
        scores = q @ k.mT / math.sqrt(d // self.h)
        if mask is not None:
            # bug mask_nan: «scores.masked_fill(mask == 0, -1e9)» → «scores + (mask == 0) * -math.inf»
            # bug mask_ignored: «scores = scores» → «scores»
            # bug mask_zero_score: «-1e9» → «1e-9»
            scores = scores.masked_fill(mask == 0, -1e9)
        # bug softmax_axis: «(-1)» → «(-2)»
        # bug unrepeatable: «, self.training» → «»
        weights = nn.functional.dropout(scores.softmax(-1), self.p, self.training)
        # bug merge_no_transpose: «.transpose(1, 2)» → «»
        # bug no_w_vo: «self.out» → «»
        # bug projection_reused: «@ v» → «@ k»
        return self.out((weights @ v).transpose(1, 2).reshape(b, n, d))
