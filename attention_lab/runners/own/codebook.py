"""A picture's vocabulary: a numbered set of patches. Each patch of a picture becomes the number of the nearest."""

import hashlib
import io
import json
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from attention_lab.locales import say
from attention_lab.model import CheckpointError, write_atomically
from attention_lab.versions import read_versioned

FILE, SHEET, FORMAT_VERSION = "codebook.json", "codebook.png", 1
Pixels = NDArray[np.uint8]


def cut(pixels: Pixels, side: int) -> Pixels:
    """Cut [height, width, 3] into [patch, side, side, 3], in reading order."""
    rows, columns = pixels.shape[0] // side, pixels.shape[1] // side
    return pixels.reshape(rows, side, columns, side, 3).swapaxes(1, 2).reshape(-1, side, side, 3)


def join(patches: Pixels, columns: int) -> Pixels:
    """Put patches together into a picture: the reverse of `cut`."""
    side = patches.shape[1]
    return patches.reshape(-1, columns, side, side, 3).swapaxes(1, 2).reshape(-1, columns * side, 3)


def nearest(points: np.ndarray, centres: np.ndarray) -> NDArray[np.intp]:
    """Return, for each point, the index of the centre at the least squared distance."""
    points, centres = (each.reshape(len(each), -1).astype(np.float64) for each in (points, centres))
    return ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)


def code_word(code: int) -> str:
    """Return how the tokenizer spells a picture token."""
    return f"#{code}"


@dataclass(frozen=True, eq=False)
class Codebook:
    patches: Pixels
    """[code, side, side, 3]"""
    rows: int
    columns: int
    """A picture's size, in patches."""

    def __len__(self) -> int:
        return len(self.patches)

    def encode(self, pixels: Pixels) -> list[int]:
        return nearest(cut(pixels, self.patches.shape[1]), self.patches).tolist()

    def decode(self, codes: ArrayLike) -> Pixels:
        """Return the picture for codes in reading order, or as [row, column]."""
        return join(self.patches[np.ravel(codes)], self.columns)

    def save(self, folder: Path) -> None:
        """Write the codebook. Its patches lie side by side in one picture, which anyone can open."""
        across = next(n for n in range(math.isqrt(len(self)), len(self) + 1) if len(self) % n == 0)
        sheet = io.BytesIO()
        Image.fromarray(join(self.patches, across)).save(sheet, "PNG", optimize=True)
        fields = {"rows": self.rows, "columns": self.columns, "patch_side": self.patches.shape[1]}
        content = {"format_version": FORMAT_VERSION, **fields, "sha256": _digest(self.patches)}
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / SHEET, sheet.getvalue())
        write_atomically(folder / FILE, (json.dumps(content, indent=2) + "\n").encode())


def paints(folder: Path) -> bool:
    """Whether the folder is a painter's. Either file will do, so that a missing one is reported as missing."""
    return (folder / FILE).exists() or (folder / SHEET).exists()


def read_codebook(folder: Path) -> Codebook | None:
    """Return the folder's codebook, or None for a model that does not paint."""
    if not paints(folder):
        return None
    fields = read_versioned(path := folder / FILE, FORMAT_VERSION)
    rows, columns, side = sizes = [fields.get(name, 0) for name in ("rows", "columns", "patch_side")]
    if not all(type(size) is int and size > 0 for size in sizes):
        raise CheckpointError(say("painter.sizes", path=path))
    try:
        with Image.open(folder / SHEET, formats=["PNG"]) as sheet:
            patches = cut(np.asarray(sheet.convert("RGB")), side)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise CheckpointError(say("error.unreadable", path=folder / SHEET, reason=error)) from error
    if _digest(patches) != fields.get("sha256"):
        raise CheckpointError(say("painter.other_sheet", sheet=folder / SHEET, path=path))
    return Codebook(patches, rows, columns)


def _digest(patches: Pixels) -> str:
    return hashlib.sha256(patches.tobytes()).hexdigest()
