"""Not a bug: the norm before each sublayer and once more at the end of a stack, as in GPT-2 and most models since."""

from typing import Any

from torch import Tensor, nn

from attention_lab.model import Cache, Config, Decoder, Encoder, causal_mask, now_in


class PreNormEncoder(Encoder):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.norm = nn.LayerNorm(config.d_model)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        layer: Any
        for index, layer in enumerate(self.layers):
            now_in("encoder", index)
            normed = layer.after_self.norm(x)  # differs
            x = x + layer.self_attention(normed, normed, mask)  # differs
            x = x + layer.feed_forward(layer.after_feed.norm(x))
        return self.norm(x)


class PreNormDecoder(Decoder):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.norm = nn.LayerNorm(config.d_model)

    def forward(self, x: Tensor, memory: Tensor, source_mask: Tensor, cache: Cache) -> Tensor:
        target_mask = causal_mask(x.size(1), x.device)
        layer: Any
        for index, layer in enumerate(self.layers):
            now_in("decoder", index)
            normed = layer.after_self.norm(x)
            x = x + layer.self_attention(normed, normed, target_mask)
            now_in("cross", index)
            x = x + layer.cross_attention(layer.after_cross.norm(x), memory, source_mask)
            x = x + layer.feed_forward(layer.after_feed.norm(x))
        return self.norm(x)
