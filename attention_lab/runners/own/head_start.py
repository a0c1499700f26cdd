"""After an edit, most of the earlier translation usually holds, and one pass along it has worked those steps out."""

from copy import copy
from typing import Any

from torch import Tensor

from attention_lab.model import Cache, KeyValues, Site, Translator


class HeadStart:
    """A listener that stands in for the model's `encode` and `decode`, for one pass and then for the writing.

    It remembers what the pass gave. While the decoding loop reads the same tokens, it hands that out again, and at the
    first other token the model takes over. So the loop is still `model/decoding.py`, whatever a student has made of it.
    """

    names = ("model",)

    def __init__(self, model: Translator) -> None:
        self._model, self._stand_in = model, copy(model)
        vars(self._stand_in).update(encode=self._encode, decode=self._decode)
        self._encoded: tuple[Tensor, Tensor] | None = None
        self._decoded: tuple[list[int], Tensor, Tensor, Cache] | None = None
        self._followed = 0

    def __call__(self, site: Site, x: Any) -> Any:
        return self._stand_in

    def _encode(self, source: Tensor) -> Tensor:
        self._encoded = self._encoded or (source, self._model.encode(source))
        return self._encoded[1] if source.equal(self._encoded[0]) else self._model.encode(source)

    def _decode(self, target: Tensor, memory: Tensor, source_mask: Tensor, cache: Cache) -> Tensor:
        if not (self._decoded and self._encoded):
            x = self._model.decode(target, memory, source_mask, cache)
            self._decoded = target[0].tolist(), source_mask, x, cache
            return x
        (read, mask, x, whole), at = self._decoded, cache.length
        same_source = memory is self._encoded[1] and source_mask.equal(mask)
        if not (same_source and at == self._followed and target.tolist() == [read[at : at + 1]]):
            self._followed = -1
            return self._model.decode(target, memory, source_mask, cache)
        self._followed = cache.length = at + 1
        for layer, seen in whole.decoder.items():
            cache.decoder[layer] = KeyValues(*(each[:, :, : at + 1] for each in seen.read()))
        cache.cross.update(whole.cross)
        return x[:, at : at + 1]
