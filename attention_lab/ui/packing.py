"""Arrays on their way to the browser. static/core/arrays.js reads them."""

import base64

import numpy as np

from attention_lab.runners.run import Flags, Floats

from .host import Payload

EXACT_CELLS = 40 * 40
"""Larger maps travel at one byte a cell, which is enough for colour; the head on show then fetches its floats."""


def _encoded(array: np.ndarray) -> str:
    return base64.b64encode(array.tobytes()).decode()


def pack_floats(values: np.ndarray) -> Payload:
    return {"shape": values.shape, "floats": _encoded(values.astype("<f4"))}


def pack_flags(flags: Flags) -> Payload:
    return {"shape": flags.shape, "bits": _encoded(np.packbits(flags))}


def pack_maps(values: Floats) -> Payload:
    """`values` is [..., query, key]. As bytes, each map has its own step, and 0 stays exactly 0."""
    if values.shape[-2] * values.shape[-1] <= EXACT_CELLS:
        return pack_floats(values)
    steps = np.maximum(np.abs(values).max(axis=(-2, -1), keepdims=True), 1e-12) / 127
    levels = np.round(values / steps).astype(np.int8)
    return {"shape": values.shape, "bytes": _encoded(levels), "steps": steps.ravel().tolist()}
