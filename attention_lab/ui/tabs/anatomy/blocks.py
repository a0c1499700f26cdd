"""The blocks of the Anatomy diagram: for each, its tensors, its formula and its lines in `model/`."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from typing_extensions import TypedDict

from attention_lab import model


class Excerpt(TypedDict):
    file: str
    first: int
    lines: list[tuple[str, bool]]


@dataclass(frozen=True)
class Block:
    tensors: tuple[str, ...]
    """The names under which the forward pass records them."""
    formula: str
    """The formula, in LaTeX."""
    code: tuple[Callable[..., Any], ...]
    marks: tuple[str, ...] = ()
    """Lines with one of these in them are lit: those that compute the tensors."""


_HEADS = model.MultiHeadAttention
_ADD_AND_NORM = (model.AddAndNorm.forward,), ("x + self", "self.norm(")
_TOKEN_LOGITS = (model.Translator.logits,), ("return",)
_LABEL_LOGITS = (model.Classifier.forward,), ("return",)
_LIKELIEST = r"\text{answer} = \mathrm{argmax}_t \, p_t"
_NORM = r"\mathrm{LayerNorm}(x) = \gamma \, \frac{x - \mu}{\sqrt{\sigma^2 + \epsilon}} + \beta"

BLOCKS = {
    "tokens": Block(("tokens",), r"\text{text} \to (t_0, t_1, \dots, t_{n-1})", (model.Tokenizer.encode,), ("return",)),
    "embedding": Block(
        ("embedding",), r"x_i = E[t_i] \cdot \sqrt{d_{\text{model}}}", (model.Embedding.forward,), ("self.table(",)
    ),
    "positions": Block(
        ("positions", "positioned"),
        r"x_i + PE_i, \quad PE_{i,2j} = \sin \frac{i}{10000^{2j/d_{\text{model}}}}, \quad PE_{i,2j+1} = \cos (\dots)",
        (model.Embedding.forward, model.positional_encoding),
        ("self.encoding[", "words + positions", "angle = ", "angle.sin"),
    ),
    "project": Block(
        ("Q", "K", "V"),
        r"Q = x W_Q + b_Q, \quad K = c W_K + b_K, \quad V = c W_V + b_V",
        (_HEADS.project_queries, _HEADS.project_keys_and_values),
        ("self.w_",),
    ),
    "split": Block(
        ("q", "k", "v"),
        r"Q = [\, q_0 \mid q_1 \mid \dots \mid q_{h-1} \,], \quad d_k = d_{\text{model}} / h",
        (_HEADS.split_heads,),
        ("return",),
    ),
    "scores": Block(
        ("scores",), r"\text{scores} = \frac{q \, k^{\top}}{\sqrt{d_k}}", (model.attention,), ("q @ k.mT",)
    ),
    "mask": Block(
        ("mask",),
        r"\text{mask}_{ij} = \text{False} \; \Rightarrow \; \text{scores}_{ij} = -\infty",
        (model.masked_softmax, model.padding_mask, model.causal_mask),
        ("torch.where",),
    ),
    "softmax": Block(
        ("weights",),
        r"w_{ij} = \frac{\exp(\text{scores}_{ij})}{\sum_m \exp(\text{scores}_{im})}",
        (model.attention,),
        ("masked_softmax(",),
    ),
    "mix": Block(("heads",), r"\text{head}_i = \sum_j w_{ij} \, v_j", (model.attention,), ("weights @ v",)),
    "concat": Block(
        ("concat", "attended"),
        r"\mathrm{Concat}(\text{head}_0, \dots, \text{head}_{h-1}) \, W_O + b_O",
        (_HEADS.forward, _HEADS.merge_heads),
        ("self.merge_heads(", "self.w_o(", "transpose"),
    ),
    "attention_residual": Block(("attention_residual",), r"x + \mathrm{MultiHead}(x)", *_ADD_AND_NORM),
    "attention_norm": Block(("attention_norm",), _NORM, *_ADD_AND_NORM),
    "feed": Block(
        ("hidden", "fed"),
        r"\mathrm{FFN}(x) = \max(0, \, x W_1 + b_1) \, W_2 + b_2",
        (model.FeedForward.forward,),
        ("self.w_",),
    ),
    "feed_residual": Block(("feed_residual",), r"x + \mathrm{FFN}(x)", *_ADD_AND_NORM),
    "feed_norm": Block(("feed_norm",), _NORM, *_ADD_AND_NORM),
    "memory": Block(("feed_norm",), r"\text{memory} = \mathrm{Encoder}(x)", (model.Encoder.forward,), ("return",)),
    "linear": Block(("logits",), r"\text{logits} = x E^{\top}", *_TOKEN_LOGITS),
    "next_token": Block(("probabilities", "logits"), r"p = \mathrm{softmax}(x E^{\top})", *_TOKEN_LOGITS),
    "label": Block(("probabilities", "logits"), r"p = \mathrm{softmax}(x_0 W + b)", *_LABEL_LOGITS),
    "answer": Block(("probabilities",), _LIKELIEST, (model.greedy_decode,), ("argmax",)),
}
CLASSIFIER_BLOCKS = {
    "linear": Block(("logits",), r"\text{logits} = x_0 W + b", *_LABEL_LOGITS),
    "answer": Block(("probabilities",), _LIKELIEST, *_LABEL_LOGITS),
}
"""The blocks that a classifier has in another form."""


def source_lines(block: Block) -> list[Excerpt]:
    return [excerpt(function, block.marks) for function in block.code]


def excerpt(function: Callable[..., Any], marks: tuple[str, ...]) -> Excerpt:
    """Return a function's source, read from the running code, with each line that holds a mark lit."""
    function = inspect.unwrap(function)
    lines, first = inspect.getsourcelines(function)
    shown = textwrap.dedent("".join(lines)).splitlines()
    return {
        "file": function.__module__.removeprefix("attention_lab.").replace(".", "/") + ".py",
        "first": first,
        "lines": [(line, any(mark in line for mark in marks)) for line in shown],
    }
