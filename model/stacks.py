"""The encoder and the decoder: layers, one on top of another (section 3.1)."""

from jaxtyping import Bool, Float
from torch import Tensor, nn

from .cache import Cache
from .config import Config
from .layers import DecoderLayer, EncoderLayer
from .masks import causal_mask
from .tap import tap


class Encoder(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.layers = nn.ModuleList(EncoderLayer(config, index) for index in range(config.encoder_layers))

    def forward(
        self, x: Float[Tensor, "batch source d_model"], mask: Bool[Tensor, "..."]
    ) -> Float[Tensor, "batch source d_model"]:
        x = tap("state", x)
        for layer in self.layers:
            x = tap("state", layer(x, mask))
        return x


class Decoder(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.layers = nn.ModuleList(DecoderLayer(config, index) for index in range(config.decoder_layers))

    def forward(
        self,
        x: Float[Tensor, "batch target d_model"],
        memory: Float[Tensor, "batch source d_model"],
        source_mask: Bool[Tensor, "..."],
        cache: Cache,
    ) -> Float[Tensor, "batch target d_model"]:
        """`x` holds the tokens that the cache has not seen: all of them in training, one when decoding."""
        end = cache.length + x.size(1)
        # Padding comes last in a target, so the causal mask already hides it from every real token.
        target_mask = causal_mask(end, x.device)[cache.length :]
        # The memory never changes, so its keys and values are worked out at the first step only.
        new_memory = None if cache.cross else memory
        x = tap("state", x)
        for layer in self.layers:
            x = tap("state", layer(x, new_memory, target_mask, source_mask, cache))
        cache.length = end
        return x
