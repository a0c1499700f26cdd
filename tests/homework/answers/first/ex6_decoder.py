from torch import nn

from attention_lab.model import FeedForward, MultiHeadAttention, causal_mask


class DecoderBlock(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.self_attention = MultiHeadAttention(config)
        self.cross_attention = MultiHeadAttention(config)
        self.feed_forward = FeedForward(config)
        self.norm_1, self.norm_2, self.norm_3 = (nn.LayerNorm(config.d_model) for _ in range(3))

    def forward(self, x, memory, source_mask):
        mask = causal_mask(x.size(1), x.device)
        y = self.norm_1(x + self.self_attention(x, x, mask))
        z = self.norm_2(y + self.cross_attention(y, memory, source_mask))
        return self.norm_3(z + self.feed_forward(z))


class Decoder(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.layers = nn.ModuleList(DecoderBlock(config) for _ in range(config.decoder_layers))

    def forward(self, x, memory, source_mask):
        for layer in self.layers:
            x = layer(x, memory, source_mask)
        return x
