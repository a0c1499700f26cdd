"""The unedited translation of several sentences at once, with its attention recorded as it is written.

It is the arithmetic of model/layers.py and model/decoding.py without the probe's calls, which are most of the
time when each step reads one token. tests/runners/test_quick.py holds it to the plain path.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm

from attention_lab.model import BOS, EOS, PAD, AddAndNorm, DecoderLayer, Translator, length_limit, pad_batch

from .edit_probe import EditProbe
from .intervention import UNEDITED


@dataclass(frozen=True, eq=False)
class Translation:
    tokens: tuple[int, ...]
    probabilities: Tensor
    """[step, vocabulary]"""
    weights: dict[str, Tensor]
    """By kind, [layer, head, query, key]."""

    @property
    def bytes(self) -> int:
        return sum(tensor.nbytes for tensor in (self.probabilities, *self.weights.values()))


class _Layer:
    """One decoder layer through one batch's translation. The batch and the heads share an axis."""

    def __init__(self, layer: DecoderLayer, memory: Tensor, padding: Tensor, steps: int) -> None:
        own, cross, feed = layer.self_attention, layer.cross_attention, layer.feed_forward
        maps = (own.w_q, own.w_k, own.w_v, own.w_o, cross.w_q, cross.w_o, feed.w_1, feed.w_2)
        self.maps = [each.forward for each in maps]
        self.norms = [_norm(each) for each in (layer.after_self, layer.after_cross, layer.after_feed)]
        self.source_k, self.source_v = (cross.split_heads(w(memory)).flatten(0, 1) for w in (cross.w_k, cross.w_v))
        rows, source, d_k = self.source_k.shape
        self.padding, self.scale = padding.repeat_interleave(own.n_heads, dim=0), d_k**-0.5
        self.k, self.v = memory.new_empty(2, rows, steps, d_k)
        self.own, self.cross = memory.new_zeros(rows, steps, steps), memory.new_empty(rows, steps, source)

    def step(self, x: Tensor, at: int) -> Tensor:
        w_q, w_k, w_v, w_o, cross_q, cross_o, w_1, w_2 = self.maps
        rows, seen = len(self.k), at + 1
        self.k[:, at], self.v[:, at] = w_k(x).view(rows, -1), w_v(x).view(rows, -1)
        weights = torch.bmm(w_q(x).view(rows, 1, -1), self.k[:, :seen].mT).mul_(self.scale).softmax(-1)
        self.own[:, at:seen, :seen] = weights
        x = layer_norm(w_o(torch.bmm(weights, self.v[:, :seen]).view_as(x)).add_(x), *self.norms[0])
        q = cross_q(x).view(rows, 1, -1)
        self.cross[:, at:seen] = weights = torch.baddbmm(self.padding, q, self.source_k.mT, alpha=self.scale).softmax(
            -1
        )
        x = layer_norm(cross_o(torch.bmm(weights, self.source_v).view_as(x)).add_(x), *self.norms[1])
        return layer_norm(w_2(w_1(x).relu_()).add_(x), *self.norms[2])


def _norm(block: AddAndNorm) -> tuple[tuple[int, ...], nn.Parameter, nn.Parameter, float]:
    return block.norm.normalized_shape, block.norm.weight, block.norm.bias, block.norm.eps


@torch.inference_mode()
def translate(model: Translator, sources: Sequence[Sequence[int]]) -> list[Translation]:
    config, table = model.config, model.embedding.table.weight
    source = pad_batch(sources).to(table.device)
    probe = EditProbe(UNEDITED, {}, table.device, record=("weights",))
    memory = model.encode(source, probe)
    padding = memory.new_zeros(source.shape).masked_fill(source == PAD, -torch.inf)[:, None]
    limits = [length_limit(len(each), config.max_length) for each in sources]
    layers = [_Layer(layer, memory, padding, max(limits)) for layer in model.decoder.layers]  # type: ignore[arg-type]

    read = source.new_full((len(sources),), BOS)
    logits: list[Tensor] = []
    written: list[list[int]] = [[] for _ in sources]
    going = list(range(len(sources)))
    while going:
        x = torch.add(model.embedding.encoding[len(logits)], table[read], alpha=config.d_model**0.5)
        for layer in layers:
            x = layer.step(x, len(logits))
        logits.append(model.logits(x))
        read = logits[-1].argmax(dim=-1)
        tokens = read.tolist()
        for row in going:
            written[row].append(tokens[row])
        going = [row for row in going if tokens[row] != EOS and len(logits) < limits[row]]

    def translation(row: int) -> Translation:
        heads, steps, length = (
            slice(row * config.n_heads, (row + 1) * config.n_heads),
            len(written[row]),
            len(sources[row]),
        )
        weights = {
            "encoder": [
                probe.seen["encoder", n, "weights"][row, :, :length, :length] for n in range(config.encoder_layers)
            ],
            "decoder": [layer.own[heads, :steps, :steps] for layer in layers],
            "cross": [layer.cross[heads, :steps, :length] for layer in layers],
        }
        probabilities = torch.stack([each[row] for each in logits[:steps]]).softmax(dim=-1).cpu()
        return Translation(
            tuple(written[row]), probabilities, {kind: torch.stack(each).cpu() for kind, each in weights.items()}
        )

    return [translation(row) for row in range(len(sources))]
