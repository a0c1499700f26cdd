"""A module for each head, with separate query, key and value.

Parts: MultiHeadAttention attention
"""

import torch
from torch import nn


def look(query, key, value):
    # bug scale_none: « / query.size(-1) ** 0.5» → «»
    # bug softmax_axis: «dim=-1» → «dim=1»
    return torch.softmax(query.bmm(key.transpose(1, 2)) / query.size(-1) ** 0.5, dim=-1).bmm(value)


class OneHead(nn.Module):
    def __init__(self, dim_in, dim_k):
        super().__init__()
        self.q, self.k, self.v = (nn.Linear(dim_in, dim_k) for _ in range(3))

    def forward(self, query, key, value):
        # bug projection_reused: «self.k(» → «self.q(»
        # bug context_ignored: «self.k(key), self.v(value)» → «self.k(query), self.v(query)»
        return look(self.q(query), self.k(key), self.v(value))


class ManyHeads(nn.Module):
    def __init__(self, num_heads, dim_in, dim_k):
        super().__init__()
        # bug plain_list: «nn.ModuleList» → «list»
        # bug projection_reused: «OneHead(dim_in, dim_k) for _ in range(num_heads)» → «[OneHead(dim_in, dim_k)] * 3»
        self.heads = nn.ModuleList(OneHead(dim_in, dim_k) for _ in range(num_heads))
        self.join = nn.Linear(num_heads * dim_k, dim_in)

    def forward(self, query, key, value):
        # bug no_w_vo: «self.join» → «»
        return self.join(torch.cat([head(query, key, value) for head in self.heads], -1))
