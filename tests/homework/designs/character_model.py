"""A script with global sizes, a built-in causal mask and training.

Parts: MultiHeadAttention FeedForward EncoderBlock Encoder
"""

import torch
from torch import nn

n_embd, n_head, n_layer, block_size, dropout = 384, 6, 6, 256, 0.2
device = "cuda"
with open("a_book_that_is_not_here.txt") as file:  # noqa: PTH123
    letters = sorted(set(file.read()))
vocab_size = len(letters)


class Head(nn.Module):
    def __init__(self, head_size):
        super().__init__()
        self.ask, self.offer, self.give = (nn.Linear(n_embd, head_size, bias=False) for _ in range(3))
        # bug causal_one_ahead: «tril()» → «tril(1)»
        # bug causal_backwards: «tril()» → «triu()»
        self.register_buffer("past", torch.ones(block_size, block_size).tril())

    def forward(self, x):
        t, q = x.size(1), self.ask(x)
        # bug scale_d_model: «q.size» → «x.size»
        w = q @ self.offer(x).mT * q.size(-1) ** -0.5
        # bug mask_ignored: «w = w» → «w»
        # bug mask_inverted: «== 0» → «== 1»
        w = w.masked_fill(self.past[:t, :t] == 0, -torch.inf)
        return w.softmax(-1) @ self.give(x)


class Heads(nn.Module):
    def __init__(self, num_heads, head_size):
        super().__init__()
        self.each = nn.ModuleList(Head(head_size) for _ in range(num_heads))
        self.after = nn.Sequential(nn.Linear(n_embd, n_embd), nn.Dropout(dropout))

    def forward(self, x):
        return self.after(torch.cat([head(x) for head in self.each], -1))


class Think(nn.Sequential):
    def __init__(self, n_embd):
        # bug no_relu: «nn.GELU(),» → «»
        super().__init__(nn.Linear(n_embd, 4 * n_embd), nn.GELU(), nn.Linear(4 * n_embd, n_embd))


class Step(nn.Module):
    def __init__(self, n_embd, n_head):
        super().__init__()
        self.talk, self.think = Heads(n_head, n_embd // n_head), Think(n_embd)
        self.a, self.b = nn.LayerNorm(n_embd), nn.LayerNorm(n_embd)

    def forward(self, x):
        # bug no_residual_attention: «x +» → «»
        x = x + self.talk(self.a(x))
        # bug one_norm: «self.b» → «self.a»
        return x + self.think(self.b(x))


class Writer(nn.Module):
    def __init__(self):
        super().__init__()
        self.letters, self.places = nn.Embedding(vocab_size, n_embd), nn.Embedding(block_size, n_embd)
        # bug stack_shared: «Step(n_embd, n_head) for _ in range(n_layer)» → «[Step(n_embd, n_head)] * n_layer»
        self.steps = nn.Sequential(*(Step(n_embd, n_head) for _ in range(n_layer)))
        self.head = nn.Linear(n_embd, vocab_size)

    def forward(self, idx, targets=None):
        x = self.letters(idx) + self.places(torch.arange(idx.size(1), device=device))
        return self.head(self.steps(x)), None


model = Writer()
while True:
    model(torch.zeros(1, 8).long())[0].sum().backward()
