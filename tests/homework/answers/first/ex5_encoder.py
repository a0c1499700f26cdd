import torch
from torch import nn

from attention_lab.model import MultiHeadAttention


class LayerNorm(nn.Module):
    def __init__(self, d_model):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(d_model))
        self.bias = nn.Parameter(torch.zeros(d_model))
        self.eps = 1e-5

    def forward(self, x):
        variance, mean = torch.var_mean(x, dim=-1, correction=0, keepdim=True)
        return self.weight * (x - mean) / (variance + self.eps).sqrt() + self.bias


class FeedForward(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.w_1 = nn.Linear(config.d_model, config.d_ff)
        self.w_2 = nn.Linear(config.d_ff, config.d_model)

    def forward(self, x):
        return self.w_2(self.w_1(x).relu())


class EncoderBlock(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.self_attention = MultiHeadAttention(config)
        self.feed_forward = FeedForward(config)
        self.norm_1, self.norm_2 = LayerNorm(config.d_model), LayerNorm(config.d_model)

    def forward(self, x, mask):
        y = self.norm_1(x + self.self_attention(x, x, mask))
        return self.norm_2(y + self.feed_forward(y))


class Encoder(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.layers = nn.ModuleList(EncoderBlock(config) for _ in range(config.encoder_layers))

    def forward(self, x, mask):
        output = x
        for layer in self.layers:
            output = layer(output, mask)
        return output
