from torch import nn


def split_heads(x, n_heads):
    return x.view(x.size(0), x.size(1), n_heads, -1).transpose(1, 2)


def merge_heads(x):
    return x.transpose(1, 2).reshape(x.size(0), x.size(2), -1)


class MultiHeadAttention(nn.Module):
    def __init__(self, d_model, n_heads):
        super().__init__()
        self.n_heads = n_heads
        self.w_q, self.w_k, self.w_v, self.w_o = (nn.Linear(d_model, d_model) for _ in range(4))

    def forward(self, x, context, mask):
        q, k, v = self.w_q(x), self.w_k(context), self.w_v(context)
        q, k, v = (split_heads(each, self.n_heads) for each in (q, k, v))
        scores = q @ k.mT / q.size(-1) ** 0.5
        weights = scores.masked_fill(~mask[:, None], -1e9).softmax(-1)
        return self.w_o(merge_heads(weights @ v))
