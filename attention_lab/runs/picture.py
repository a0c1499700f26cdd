"""A picture as people really save it becomes upright RGB, or a clear refusal."""

import io
import warnings
from dataclasses import dataclass
from os import PathLike

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from attention_lab.locales import say
from attention_lab.model import InputError

MOST_PIXELS, MOST_ASPECT = 50_000_000, 100
FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "AVIF")


@dataclass(frozen=True, eq=False)
class Picture:
    """What the model saw, after its resizing. Token first + row × columns + column is that patch."""

    pixels: NDArray[np.uint8]
    """[height, width, 3]"""
    rows: int
    columns: int
    first: int = 1
    """How many tokens, such as [CLS], come before the patches."""


def decode_picture(given: object) -> Image.Image:
    """Return the pixels of a path, a file's bytes or a Pillow image as they are stored, with no copy made."""
    if not isinstance(given, Image.Image | bytes | str | PathLike):
        raise InputError(say("error.not_picture", type=type(given).__name__))
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            source = io.BytesIO(given) if isinstance(given, bytes) else given
            picture = source if isinstance(source, Image.Image) else Image.open(source, formats=FORMATS)
        width, height = picture.size
        if width * height > MOST_PIXELS or max(width, height) > MOST_ASPECT * min(width, height):
            raise Image.DecompressionBombError
        picture.load()
        picture.getexif()
    except Image.DecompressionBombError as error:
        raise InputError(say("error.picture_size", limit=MOST_PIXELS // 10**6, aspect=MOST_ASPECT)) from error
    except FileNotFoundError as error:
        raise InputError(say("error.no_picture", name=given)) from error
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(say("error.picture", formats=", ".join(FORMATS))) from error
    return picture


def open_picture(given: object) -> Image.Image:
    """Return a path, a file's bytes or a Pillow image as upright RGB. What is transparent becomes white."""
    picture = decode_picture(given)
    if picture is given:
        picture = picture.copy()
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode.startswith("I"):
        # Pillow clips 16-bit grey to 255 where it should scale it.
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    wanted = "RGBA" if picture.has_transparency_data else "RGB"
    # Even to its own mode, `convert` copies, and that can be 200 MB.
    picture = picture if picture.mode == wanted else picture.convert(wanted)
    if wanted == "RGB":
        return picture
    flat = Image.new("RGB", picture.size, "white")
    flat.paste(picture, mask=picture)
    return flat
