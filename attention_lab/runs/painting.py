"""The answer of a model that paints."""

import io
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .attention import Attention


@dataclass(frozen=True, eq=False)
class Painting:
    """A painted picture. The decoder paints the patch in (row, column) at step row × columns + column."""

    codes: NDArray[np.int64]
    """[row, column]: each patch's number in the codebook."""
    pixels: NDArray[np.uint8] = field(repr=False)
    """[height, width, 3]"""
    attention: Attention = field(repr=False)
    """The cross attention with which it was painted. After an edit, a Run's own maps follow the earlier painting."""

    def png(self) -> bytes:
        file = io.BytesIO()
        Image.fromarray(self.pixels).save(file, "PNG")
        return file.getvalue()

    _repr_png_ = png
