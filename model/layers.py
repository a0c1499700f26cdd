"""One layer of each stack (sections 3.1 and 3.3)."""

from jaxtyping import Bool, Float
from torch import Tensor, nn

from .attention import MultiHeadAttention
from .cache import Cache
from .config import Config
from .probe import NO_PROBE, Probe


class FeedForward(nn.Module):
    """FFN(x) = max(0, x W_1 + b_1) W_2 + b_2, for each token on its own."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.w_1 = nn.Linear(config.d_model, config.d_ff)
        self.w_2 = nn.Linear(config.d_ff, config.d_model)

    def forward(
        self, x: Float[Tensor, "batch length d_model"], probe: Probe = NO_PROBE
    ) -> Float[Tensor, "batch length d_model"]:
        hidden = probe.record("hidden", self.w_1(x).relu())
        return probe.record("fed", self.w_2(hidden))


class AddAndNorm(nn.Module):
    """LayerNorm(x + Sublayer(x)). The norm comes after the sum: post-norm, as in the paper."""

    def __init__(self, config: Config, name: str) -> None:
        super().__init__()
        self.name = name
        self.dropout = nn.Dropout(config.dropout)
        self.norm = nn.LayerNorm(config.d_model)

    def forward(
        self,
        x: Float[Tensor, "batch length d_model"],
        sublayer_output: Float[Tensor, "batch length d_model"],
        probe: Probe = NO_PROBE,
    ) -> Float[Tensor, "batch length d_model"]:
        residual = probe.record(f"{self.name}_residual", x + self.dropout(sublayer_output))
        return probe.record(f"{self.name}_norm", self.norm(residual))


class EncoderLayer(nn.Module):
    def __init__(self, config: Config, index: int) -> None:
        super().__init__()
        self.index = index
        self.self_attention = MultiHeadAttention(config)
        self.after_self = AddAndNorm(config, "attention")
        self.feed_forward = FeedForward(config)
        self.after_feed = AddAndNorm(config, "feed")

    def forward(
        self, x: Float[Tensor, "batch source d_model"], mask: Bool[Tensor, "..."], probe: Probe = NO_PROBE
    ) -> Float[Tensor, "batch source d_model"]:
        probe = probe.at("encoder", self.index)
        x = self.after_self(x, self.self_attention(x, x, mask, probe=probe), probe)
        return self.after_feed(x, self.feed_forward(x, probe), probe)


class DecoderLayer(nn.Module):
    def __init__(self, config: Config, index: int) -> None:
        super().__init__()
        self.index = index
        self.self_attention = MultiHeadAttention(config)
        self.after_self = AddAndNorm(config, "attention")
        self.cross_attention = MultiHeadAttention(config)
        self.after_cross = AddAndNorm(config, "attention")
        self.feed_forward = FeedForward(config)
        self.after_feed = AddAndNorm(config, "feed")

    def forward(
        self,
        x: Float[Tensor, "batch target d_model"],
        memory: Float[Tensor, "batch source d_model"] | None,
        target_mask: Bool[Tensor, "..."],
        source_mask: Bool[Tensor, "..."],
        cache: Cache,
        probe: Probe = NO_PROBE,
    ) -> Float[Tensor, "batch target d_model"]:
        own = probe.at("decoder", self.index, cache.length)
        cross = probe.at("cross", self.index, cache.length)
        x = self.after_self(x, self.self_attention(x, x, target_mask, cache.decoder[self.index], own), own)
        x = self.after_cross(x, self.cross_attention(x, memory, source_mask, cache.cross[self.index], cross), cross)
        return self.after_feed(x, self.feed_forward(x, own), own)
