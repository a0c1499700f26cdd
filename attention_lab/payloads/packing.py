"""Arrays on their way to the browser. static/core/arrays.js reads them."""

import base64
import io
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image
from typing_extensions import TypedDict

from attention_lab.runs.attention import Flags, Floats
from attention_lab.runs.picture import Picture

Payload = dict[str, Any]


@dataclass(frozen=True)
class FieldsOf:
    """`Annotated[Payload, FieldsOf(X)]` is every field of a dataclass or a pydantic model, as a dict."""

    record: type


class PackedFloats(TypedDict):
    shape: tuple[int, ...]
    floats: str


class PackedHalves(TypedDict):
    shape: tuple[int, ...]
    float16: str


class PackedBytes(TypedDict):
    shape: tuple[int, ...]
    bytes: str
    steps: list[float]


class PackedFlags(TypedDict):
    shape: tuple[int, ...]
    bits: str


Packed = PackedFloats | PackedHalves | PackedBytes | PackedFlags


class PackedPicture(TypedDict):
    url: str
    rows: int
    columns: int
    first: int


EXACT_CELLS = 40 * 40
"""Larger maps travel at one byte a cell, which is enough for colour; the head on show then fetches its floats."""


def encoded(content: bytes) -> str:
    return base64.b64encode(content).decode()


def pack_floats(values: np.ndarray) -> PackedFloats:
    return {"shape": values.shape, "floats": encoded(values.astype("<f4").tobytes())}


def pack_flags(flags: Flags) -> PackedFlags:
    return {"shape": flags.shape, "bits": encoded(np.packbits(flags).tobytes())}


def pack_maps(values: Floats, exact_cells: int = EXACT_CELLS) -> PackedFloats | PackedBytes:
    """Pack [..., query, key] as floats, or if large as bytes. Then each map has its own scale, and 0 stays 0."""
    if values.shape[-2] * values.shape[-1] <= exact_cells:
        return pack_floats(values)
    steps = np.maximum(np.abs(values).max(axis=(-2, -1), keepdims=True), 1e-12) / 127
    levels = np.round(values / steps).astype(np.int8)
    return {"shape": values.shape, "bytes": encoded(levels.tobytes()), "steps": steps.ravel().tolist()}


def pooled(values: np.ndarray, side: int) -> np.ndarray:
    """Shrink the maps: a square of side × side cells becomes its value furthest from 0, so thin lines stay."""
    if side == 1:
        return values
    if values.dtype == bool and values.all():
        return values[..., ::side, ::side]
    if values.dtype != bool and values.min() < 0:
        high, low = pooled(values.clip(min=0), side), pooled(-values.clip(max=0), side)
        return np.where(high >= low, high, -low)
    for _ in range(2):
        largest = values[..., ::side, :].copy()
        for start in range(1, side):
            rows = values[..., start::side, :]
            np.maximum(largest[..., : rows.shape[-2], :], rows, out=largest[..., : rows.shape[-2], :])
        values = largest.swapaxes(-1, -2)
    return values


def pack_picture(picture: Picture) -> PackedPicture:
    file = io.BytesIO()
    Image.fromarray(picture.pixels).save(file, "JPEG", quality=90)
    return {
        "url": f"data:image/jpeg;base64,{encoded(file.getvalue())}",
        "rows": picture.rows,
        "columns": picture.columns,
        "first": picture.first,
    }
