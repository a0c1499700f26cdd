import torch
from torch import nn

from attention_lab.model import FeedForward, MultiHeadAttention


class DecoderBlock(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.self_attention, self.cross_attention = MultiHeadAttention(config), MultiHeadAttention(config)
        self.feed_forward = FeedForward(config)
        for number in (1, 2, 3):
            self.add_module(f"norm_{number}", nn.LayerNorm(config.d_model))

    def forward(self, x, memory, source_mask):
        """Each position is given only its past, so no mask is needed."""
        rows = [self.self_attention(x[:, [i]], x[:, : i + 1], torch.tensor([True])) for i in range(x.size(1))]
        x = self.norm_1(x + torch.cat(rows, dim=1))
        x = self.norm_2(x + self.cross_attention(x, memory, source_mask))
        return self.norm_3(x + self.feed_forward(x))


class Decoder(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.layers = nn.ModuleList()
        while len(self.layers) < config.decoder_layers:
            self.layers.append(DecoderBlock(config))

    def forward(self, x, memory, source_mask):
        for layer in self.layers:
            x = layer(x, source_mask=source_mask, memory=memory)
        return x
