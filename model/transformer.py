"""The whole models (figure 1): a translator, and a classifier on its encoder."""

from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from .cache import Cache
from .config import Config
from .embedding import Embedding
from .masks import padding_mask
from .stacks import Decoder, Encoder
from .tap import now_in, tap


class Transformer(nn.Module):
    """What both models share: the way they read."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.embedding = Embedding(config)
        self.encoder = Encoder(config)

    def encode(self, source: Int[Tensor, "batch source"]) -> Float[Tensor, "batch source d_model"]:
        now_in("encoder")
        x = self.embedding(source)
        return self.encoder(x, padding_mask(source))

    def initialise(self) -> None:
        for name, module in self.named_modules():
            if isinstance(module, nn.Linear):
                # What is added to the residual starts small, which steadies a post-norm model's first steps.
                nn.init.xavier_uniform_(module.weight, gain=0.5 if name.endswith(("w_o", "w_2")) else 1.0)
                nn.init.zeros_(module.bias)


class Translator(Transformer):
    """One embedding table serves the source, the target and the output (section 3.4)."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.decoder = Decoder(config)
        self.initialise()

    def forward(
        self, source: Int[Tensor, "batch source"], target: Int[Tensor, "batch target"]
    ) -> Float[Tensor, "batch target vocab"]:
        """Teacher forcing: row i holds the logits of the token that follows target[i]."""
        memory = self.encode(source)
        x = self.decode(target, memory, padding_mask(source), Cache())
        return self.logits(x)

    def decode(
        self,
        target: Int[Tensor, "batch target"],
        memory: Float[Tensor, "batch source d_model"],
        source_mask: Bool[Tensor, "..."],
        cache: Cache,
    ) -> Float[Tensor, "batch target d_model"]:
        now_in("decoder")
        x = self.embedding(target, cache.length)
        return self.decoder(x, memory, source_mask, cache)

    def logits(self, x: Float[Tensor, "*rows d_model"]) -> Float[Tensor, "*rows vocab"]:
        now_in("output")
        return tap("logits", x @ self.embedding.table.weight.T)


class Classifier(Transformer):
    """Answers from position 0, the <s> token, which has to gather what it needs by attention."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.output = nn.Linear(config.d_model, len(config.labels))
        self.initialise()

    def forward(self, source: Int[Tensor, "batch source"]) -> Float[Tensor, "batch label"]:
        x = self.encode(source)
        now_in("output")
        return tap("logits", self.output(x[:, 0]))


def build(config: Config) -> Translator | Classifier:
    return Classifier(config) if config.labels else Translator(config)
