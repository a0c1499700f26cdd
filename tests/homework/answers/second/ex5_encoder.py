import copy

from torch import nn

from attention_lab.model import MultiHeadAttention


class LayerNorm(nn.LayerNorm):
    def __init__(self, d_model):
        super().__init__(d_model, eps=1e-6)

    def forward(self, x):
        return super().forward(x)


class FeedForward(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.w_2, self.w_1 = nn.Linear(config.d_ff, config.d_model), nn.Linear(config.d_model, config.d_ff)

    def forward(self, x):
        return self.w_2(self.w_1(x).clamp(min=0))


class EncoderBlock(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.norm_1, self.norm_2 = nn.LayerNorm(config.d_model, eps=1e-6), nn.LayerNorm(config.d_model, eps=1e-6)
        self.self_attention, self.feed_forward = MultiHeadAttention(config), FeedForward(config)
        self.dropout = nn.Dropout(0.1)

    def forward(self, x, mask):
        x = self.norm_1(self.dropout(self.self_attention(x=x, context=x, mask=mask)) + x)
        return self.norm_2(self.dropout(self.feed_forward(x)) + x)


class Encoder(nn.Module):
    def __init__(self, config):
        super().__init__()
        block = EncoderBlock(config)
        self.layers = nn.Sequential(*(copy.deepcopy(block) for _ in range(config.encoder_layers)))

    def forward(self, x, mask):
        for index in range(len(self.layers)):
            x = self.layers[index](x, mask)
        return x
