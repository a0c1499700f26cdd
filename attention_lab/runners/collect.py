"""What a probe saw in one forward pass, sorted into the arrays of a Run."""

import numpy as np
import torch

from attention_lab.model import MultiHeadAttention, Tokenizer, Transformer

from .edit_probe import EditProbe
from .run import Attention, Details, Step
from .sentence import Sentence, piece_label

CANDIDATES = 5


def collect_attention(
    model: Transformer, probe: EditProbe, kind: str, queries: Sentence, keys: Sentence, details: bool
) -> Attention:
    layers = range(len(probe.on[kind]))

    def stacked(name: str) -> np.ndarray:
        return torch.cat([probe.seen[kind, layer, name] for layer in layers]).cpu().numpy()

    weights = stacked("weights")
    masks = [probe.seen[kind, layer, "mask"].expand(1, *weights.shape[1:]) for layer in layers]
    arithmetic = None
    if details:
        outputs = [_module(model, kind, layer).w_o for layer in layers]
        arithmetic = Details(
            **{name: stacked(name) for name in ("q", "k", "v", "scores", "heads")},
            divisor=probe.divisors[kind],
            w_o=torch.stack([w_o.weight.T.unflatten(0, (model.config.n_heads, -1)) for w_o in outputs]).cpu().numpy(),
            bias=torch.stack([w_o.bias for w_o in outputs]).cpu().numpy(),
        )
    return Attention(weights, torch.cat(masks).cpu().numpy(), probe.on[kind].numpy(), queries, keys, arithmetic)


def collect_steps(probabilities: torch.Tensor, predicted: Sentence, tokenizer: Tokenizer) -> tuple[Step, ...]:
    """`probabilities` is [step, vocabulary]."""
    top = probabilities.topk(CANDIDATES)
    steps = []
    for row, piece, ids, values in zip(
        probabilities, predicted.pieces, top.indices.tolist(), top.values.tolist(), strict=True
    ):
        labels = [piece.label if each == piece.id else piece_label(tokenizer.piece(each)) for each in ids]
        steps.append(Step(piece.label, row[piece.id].item(), tuple(zip(labels, values, strict=True))))
    return tuple(steps)


def _module(model: Transformer, kind: str, layer: int) -> MultiHeadAttention:
    stack = "encoder" if kind == "encoder" else "decoder"
    module = model.get_submodule(f"{stack}.layers.{layer}.{'cross' if kind == 'cross' else 'self'}_attention")
    assert isinstance(module, MultiHeadAttention)
    return module
