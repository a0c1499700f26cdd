"""Anyone's own attention tensors, as a Run."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch

from attention_lab.bounds import listed
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runs.run import Attention, Run

from .hf.spelling import sentence_of

ROUNDING = 0.02
"""How far half precision can move the sum of a row."""


def show(weights: Any, tokens: Iterable[str], key_tokens: Iterable[str] | None = None) -> Run:
    """Make a Run of anyone's weights. It draws itself in a notebook, and `lab.save` takes it.

    `weights` is [layer, head, query, key], [head, query, key], [query, key], or Hugging Face's `attentions`:
    a [1, head, query, key] for each layer, or `generate`'s, which has those for each step.
    `key_tokens` is for cross attention.
    """
    cross, stepwise = key_tokens is not None, _is_stepwise(weights)
    queries = sentence_of(_labels("tokens", tokens))
    keys = queries if key_tokens is None else sentence_of(_labels("key_tokens", key_tokens))
    try:
        values = _joined([_array(step) for step in weights], cross) if stepwise else _array(weights)
    except (TypeError, ValueError) as error:
        raise InputError(say("error.show_type", queries=len(queries), keys=len(keys))) from error
    # The last token that was written was never read, so it has no row.
    if stepwise and values.shape[-2] == len(queries) - 1:
        queries, keys = queries[:-1], keys if cross else keys[:-1]
    given = list(values.shape)
    if values.ndim == 5 and values.shape[1] == 1:
        values = values[:, 0]
    if not values.size:
        raise InputError(say("error.show_empty"))
    if not 2 <= values.ndim <= 4 or values.shape[-2:] != (len(queries), len(keys)):
        raise InputError(say("error.show_shape", shape=given, queries=len(queries), keys=len(keys)))
    _check_values(values)
    values = values[(None,) * (4 - values.ndim)]
    causal = not cross and not np.triu(values, 1).any() and np.tril(values, -1).any()
    mask = np.broadcast_to(np.tri(len(keys), dtype=bool) if causal else True, values.shape)
    attention = Attention(values, mask, np.ones(values.shape[:2], dtype=bool), queries, keys)
    return Run(output="", source=keys, attention={"cross" if cross else "encoder": attention})


def _check_values(values: np.ndarray) -> None:
    sums = values.sum(axis=-1)
    low, high = f"{sums.min():.2f}", f"{sums.max():.2f}"
    over = values.min() >= 0 and sums.max() > 1 + ROUNDING
    transposed = bool(np.allclose(values.sum(axis=-2), 1, atol=ROUNDING))
    # Dropout zeroes some weights and raises the rest, so that only on average do rows still sum to 1.
    if over and not transposed and sums.min() < 1 - ROUNDING and abs(sums.mean() - 1) < 0.4:
        raise InputError(say("error.show_dropout", low=low, high=high))
    if not ((values >= 0) & (values <= 1.01)).all():
        raise InputError(say("error.show_values", low=f"{values.min():.3g}", high=f"{values.max():.3g}"))
    # Rows that sum to less may be a part of the map, cut out on purpose.
    if over:
        key = "warning.show_transposed" if transposed else "warning.show_sums"
        warnings.warn(say(key, low=low, high=high), stacklevel=3)


def _is_stepwise(weights: Any) -> bool:
    """Whether it is `generate`'s: for each step, for each layer, a [batch, head, query, key]."""
    for _ in ("step", "layer"):
        if not isinstance(weights, list | tuple) or not weights:
            return False
        weights = weights[0]
    return getattr(weights, "ndim", 0) == 4


def _joined(steps: Sequence[np.ndarray], cross: bool) -> np.ndarray:
    """Join `generate`'s steps into one map. The first has the prompt's rows, and each later one adds a row."""
    prompt = steps[0].shape[-2]
    rows = prompt + len(steps) - 1
    joined = np.zeros((*steps[0].shape[:-2], rows, steps[0].shape[-1] if cross else rows), dtype=np.float32)
    joined[..., :prompt, : steps[0].shape[-1]] = steps[0]
    for row, step in enumerate(steps[1:], start=prompt):
        joined[..., row, slice(None) if cross else slice(row + 1 - step.shape[-1], row + 1)] = step[..., -1, :]
    return joined


def _array(given: Any) -> np.ndarray:
    if isinstance(given, torch.Tensor):
        return given.detach().float().cpu().numpy()
    if given is None or isinstance(given, list | tuple):
        # With its default attention, Hugging Face gives None, or a None for each layer.
        return np.array([_array(each) for each in given or ()], dtype=np.float32)
    return np.asarray(given, dtype=np.float32)


def _labels(name: str, tokens: Iterable[str]) -> list[str]:
    if not (labels := listed(name, tokens, str)):
        raise InputError(say("error.list", name=name, member="str"))
    return [str(label) for label in labels]
