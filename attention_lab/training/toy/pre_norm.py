"""Not a bug: the norm before each sublayer and once more at the end of a stack, as in GPT-2 and most models since."""

from torch import Tensor, nn

from attention_lab.model import Cache, Config, Decoder, Encoder, causal_mask, now_in


class PreNormEncoder(Encoder):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.norm = nn.LayerNorm(config.d_model)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        layer: nn.Module
        for index, layer in enumerate(self.layers):
            norm, attend = layer.get_submodule("after_self.norm"), layer.get_submodule("self_attention")
            now_in("encoder", index)
            normed = norm(x)  # differs
            x = x + attend(normed, normed, mask)  # differs
            x = _fed(layer, x)
        return self.norm(x)


class PreNormDecoder(Decoder):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.norm = nn.LayerNorm(config.d_model)

    def forward(self, x: Tensor, memory: Tensor, source_mask: Tensor, cache: Cache) -> Tensor:
        target_mask = causal_mask(x.size(1), x.device)
        for index, layer in enumerate(self.layers):
            part = layer.get_submodule
            now_in("decoder", index)
            normed = part("after_self.norm")(x)
            x = x + part("self_attention")(normed, normed, target_mask)
            now_in("cross", index)
            normed = part("after_cross.norm")(x)
            x = x + part("cross_attention")(normed, memory, source_mask)
            x = _fed(layer, x)
        return self.norm(x)


def _fed(layer: nn.Module, x: Tensor) -> Tensor:
    return x + layer.get_submodule("feed_forward")(layer.get_submodule("after_feed.norm")(x))
