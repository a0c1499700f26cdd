"""One layer of each stack (sections 3.1 and 3.3)."""

from jaxtyping import Bool, Float
from torch import Tensor, nn

from .attention import MultiHeadAttention
from .cache import Cache
from .config import Config
from .tap import now_in, tap


class FeedForward(nn.Module):
    """FFN(x) = max(0, x W_1 + b_1) W_2 + b_2 (equation 2), for each token on its own."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.w_1 = nn.Linear(config.d_model, config.d_ff)
        self.w_2 = nn.Linear(config.d_ff, config.d_model)

    def forward(self, x: Float[Tensor, "batch length d_model"]) -> Float[Tensor, "batch length d_model"]:
        hidden = tap("hidden", self.w_1(x).relu())
        return tap("fed", self.w_2(hidden))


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
    ) -> Float[Tensor, "batch length d_model"]:
        x = tap(f"{self.name}_skip", x)
        summed = tap(f"{self.name}_residual", x + self.dropout(sublayer_output))
        return tap(f"{self.name}_norm", self.norm(summed))


class EncoderLayer(nn.Module):
    """Each token reads the whole source, then goes through the feed-forward network."""

    def __init__(self, config: Config, index: int) -> None:
        super().__init__()
        self.index = index
        self.self_attention = MultiHeadAttention(config)
        self.after_self = AddAndNorm(config, "attention")
        self.feed_forward = FeedForward(config)
        self.after_feed = AddAndNorm(config, "feed")

    def forward(
        self, x: Float[Tensor, "batch source d_model"], mask: Bool[Tensor, "..."]
    ) -> Float[Tensor, "batch source d_model"]:
        now_in("encoder", self.index)
        attended = self.self_attention(x, x, mask)
        x = self.after_self(x, attended)

        fed = self.feed_forward(x)
        return self.after_feed(x, fed)


class DecoderLayer(nn.Module):
    """The same on the target, with a third sublayer between the two: it reads `memory`, the encoder's output."""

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
    ) -> Float[Tensor, "batch target d_model"]:
        now_in("decoder", self.index)
        attended = self.self_attention(x, x, target_mask, cache.decoder[self.index])
        x = self.after_self(x, attended)

        now_in("cross", self.index)
        attended = self.cross_attention(x, memory, source_mask, cache.cross[self.index])
        x = self.after_cross(x, attended)

        now_in("decoder", self.index)
        fed = self.feed_forward(x)
        return self.after_feed(x, fed)
