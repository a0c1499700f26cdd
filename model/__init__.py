"""The Transformer of "Attention Is All You Need" (Vaswani et al. 2017), from scratch. README.md says where to start."""

from .attention import MultiHeadAttention, attention, masked_softmax
from .cache import Cache, KeyValues
from .checkpoint import BUNDLED, CheckpointError, load_checkpoint, read_config, save_checkpoint, write_atomically
from .config import MAX_POSITIONS, Config
from .decoding import greedy_decode, length_limit
from .device import pick_device
from .embedding import Embedding, positional_encoding
from .errors import InputError
from .layers import AddAndNorm, DecoderLayer, EncoderLayer, FeedForward
from .masks import causal_mask, padding_mask, window_mask
from .stacks import Decoder, Encoder
from .tap import Listener, Site, listening, now_in, tap
from .tokenizer import BOS, EOS, PAD, UNK, Token, Tokenizer, pad_batch
from .transformer import Classifier, Transformer, Translator, build

__all__ = [
    "BOS",
    "BUNDLED",
    "EOS",
    "MAX_POSITIONS",
    "PAD",
    "UNK",
    "AddAndNorm",
    "Cache",
    "CheckpointError",
    "Classifier",
    "Config",
    "Decoder",
    "DecoderLayer",
    "Embedding",
    "Encoder",
    "EncoderLayer",
    "FeedForward",
    "InputError",
    "KeyValues",
    "Listener",
    "MultiHeadAttention",
    "Site",
    "Token",
    "Tokenizer",
    "Transformer",
    "Translator",
    "attention",
    "build",
    "causal_mask",
    "greedy_decode",
    "length_limit",
    "listening",
    "load_checkpoint",
    "masked_softmax",
    "now_in",
    "pad_batch",
    "padding_mask",
    "pick_device",
    "positional_encoding",
    "read_config",
    "save_checkpoint",
    "tap",
    "window_mask",
    "write_atomically",
]
