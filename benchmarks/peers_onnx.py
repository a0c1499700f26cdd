"""model/ exported to ONNX Runtime, to see whether that could take the place of runners/own/accelerated/decoder.py."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn

from attention_lab.model import BOS, EOS, Cache, KeyValues, Translator, listening
from attention_lab.runners.recording import Recorder


class _Reading(nn.Module):
    """From the source to each layer's cross keys and values, and then the encoder's weights."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, source: Tensor) -> list[Tensor]:
        with listening(recorder := Recorder("weights")):
            memory = self.model.encode(source)
        pairs = (each.cross_attention.project_keys_and_values(memory, None) for each in self.model.decoder.layers)
        return [*(tensor for pair in pairs for tensor in pair), *recorder.seen.values()]


class _Step(_Reading):
    """From a token and the cache to the logits, the new cache and the step's weights."""

    def forward(self, token: Tensor, own: list[Tensor], cross: list[Tensor]) -> list[Tensor]:  # type: ignore[override]
        cache = Cache(own[0].size(2))
        for kept, tensors in ((cache.decoder, own), (cache.cross, cross)):
            kept.update(enumerate(map(KeyValues, tensors[::2], tensors[1::2])))
        with listening(recorder := Recorder("weights")):
            x = self.model.decode(token, None, None, cache)
        return [
            self.model.logits(x),
            *(each for pair in cache.decoder.values() for each in pair.read()),
            *recorder.seen.values(),
        ]


def _session(module: nn.Module, example: tuple[Any, ...], shapes: tuple[Any, ...]) -> Any:
    program = torch.onnx.export(module.eval(), example, dynamic_shapes=shapes, verbose=False)
    assert program
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    return onnxruntime.InferenceSession(program.model_proto.SerializeToString(), options)


class Exported:
    def __init__(self, model: Translator) -> None:
        config = self.config = model.config
        self.count, d_k = 2 * config.decoder_layers, config.d_model // config.n_heads
        self.empty = [np.zeros((1, config.n_heads, 0, d_k), np.float32)] * self.count
        source, past = (torch.export.Dim(name, max=config.max_length - 2) for name in ("source", "past"))
        own, cross = ([torch.zeros(1, config.n_heads, length, d_k) for _ in self.empty] for length in (5, 7))
        self.reading = _session(_Reading(model), (torch.full((1, 7), BOS),), ({1: source},))
        shapes = (None, [{2: past}] * self.count, [{2: source}] * self.count)
        self.step = _session(_Step(model), (torch.tensor([[BOS]]), own, cross), shapes)
        self.names = [each.name for each in self.step.get_inputs()]

    def translate(self, source: Sequence[int]) -> list[int]:
        """The weights are computed and handed out, but no Run is made of them."""
        cross = self.reading.run(None, {"source": np.array([source])})[: self.count]
        written, own = [BOS], self.empty
        while written[-1] != EOS and len(written) < self.config.max_length - 2:
            inputs = [np.array([written[-1:]]), *own, *cross]
            logits, *rest = self.step.run(None, dict(zip(self.names, inputs, strict=True)))
            written.append(int(logits.argmax()))
            own = rest[: self.count]
        return written[1:]
