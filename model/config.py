"""The sizes of a Transformer, named as in "Attention Is All You Need" (Vaswani et al. 2017)."""

from dataclasses import dataclass

from .errors import InputError

MAX_POSITIONS = 5000


@dataclass(frozen=True, kw_only=True)
class Config:
    """A translator has decoder layers and no labels; a classifier has labels and no decoder."""

    vocab_size: int
    d_model: int = 256
    n_heads: int = 8
    d_ff: int = 1024
    encoder_layers: int = 3
    decoder_layers: int = 3
    dropout: float = 0.0
    max_length: int = 128
    """The most tokens in one sequence, special tokens included."""
    labels: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    """ISO 639-1 codes of what it reads and what it writes, if known."""

    def __post_init__(self) -> None:
        for name in ("vocab_size", "d_model", "n_heads", "d_ff", "encoder_layers", "max_length"):
            size = getattr(self, name)
            if type(size) is not int or size < 1:
                raise InputError(f"{name} must be a whole number of at least 1, not {size!r}.")
        if self.d_model % self.n_heads or self.d_model % 2:
            raise InputError(f"d_model ({self.d_model}) must be even and a multiple of n_heads ({self.n_heads}).")
        if self.max_length > MAX_POSITIONS:
            raise InputError(f"max_length is {self.max_length}; the limit is {MAX_POSITIONS}.")
        if not 0 <= self.dropout < 1:
            raise InputError(f"dropout must be from 0 up to 1, not {self.dropout}.")
        if type(self.decoder_layers) is not int or bool(self.labels) == (self.decoder_layers > 0):
            raise InputError("A model has either decoder layers (a translator) or labels (a classifier).")

    @property
    def d_k(self) -> int:
        return self.d_model // self.n_heads
