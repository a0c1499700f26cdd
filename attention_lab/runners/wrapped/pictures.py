"""A module that takes pictures. Its patches are its tokens."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isqrt
from types import FunctionType
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor, nn

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runs.picture import Picture, open_picture
from attention_lab.runs.sentence import Sentence

from .call import Call
from .lines import describe
from .sites import MOST_OWN_TOKENS
from .trace import Trace

KINDS_OF_PATCH = 64
USUAL_SIDES = (32, 28, 224, 64, 96, 128, 48, 16, 8, 144, 256, 384)


@dataclass(frozen=True, eq=False)
class Patches:
    """Makes a picture from ids, with a patch of noise for each, so that every trial on tokens works on pictures too."""

    channels: int
    side: int
    """The picture's width and height in pixels."""
    across: int
    """The number of patches in a row, and in a column."""
    dtype: torch.dtype
    transform: Any = None
    """The user's function from a Pillow image to a tensor."""

    def __call__(self, _: int, ids: Tensor) -> Tensor:
        size = self.side // self.across
        noise = torch.randn(KINDS_OF_PATCH, self.channels, size, size, generator=torch.Generator().manual_seed(0))
        grid = noise.to(ids.device, self.dtype)[ids].unflatten(1, (self.across, self.across))
        picture = grid.permute(0, 3, 1, 4, 2, 5).flatten(4).flatten(2, 3)
        return nn.functional.pad(picture, (0, self.side % self.across) * 2)

    @property
    def sentence(self) -> Sentence:
        """Name each patch by its row and its column."""
        return Sentence.of_labels([f"{row},{column}" for row in range(self.across) for column in range(self.across)])

    def read(self, given: Any) -> tuple[Tensor, Picture]:
        """Return the [1, channel, height, width] that the module reads, and the same as a picture to draw."""
        pixels = given if isinstance(given, Tensor) else self._pixels(open_picture(given))
        shape = [self.channels, self.side, self.side]
        if not isinstance(pixels, Tensor) or list(pixels.shape) not in (shape, [1, *shape]):
            raise InputError(say("wrap.picture_shape", shape=shape, given=list(getattr(pixels, "shape", ()))))
        pixels = pixels.detach().reshape(1, *shape)
        shown = pixels[0].float().cpu()
        whole = self.side // self.across * self.across
        if shown.min() < 0 or shown.max() > 1:
            shown = (shown - shown.min()) / (shown.max() - shown.min()).clamp(min=1e-9)
        colours = (shown[:3, :whole, :whole].expand(3, -1, -1) * 255).round().byte().permute(1, 2, 0)
        return pixels.to(self.dtype), Picture(colours.numpy(), self.across, self.across)

    def _pixels(self, picture: Image.Image) -> Any:
        picture = picture.convert("L" if self.channels == 1 else "RGB")
        if not self.transform:
            fitted = np.atleast_3d(np.array(ImageOps.fit(picture, (self.side, self.side))))
            return torch.tensor(fitted).permute(2, 0, 1) / 255
        try:
            return self.transform(picture)
        except Exception as error:
            raise InputError(say("build.failed", name="transform", error=describe(error))) from error


def is_transform(given: Any, module: nn.Module) -> bool:
    """Say whether what was given in a tokenizer's place is a function from a picture to a tensor."""
    is_function = isinstance(given, FunctionType | nn.Module) or type(given).__name__ == "Compose"
    embeds, convolves = (any(isinstance(each, cls) for each in module.modules()) for cls in (nn.Embedding, nn.Conv2d))
    # A model for pictures may have an embedding too, but only for its positions.
    return is_function and (convolves or not embeds)


def taking_pictures(call: Call, transform: Any) -> Call | None:
    """Return the call with pictures of a size that the module takes, if there is one."""
    dtype = next(call.module.parameters(), torch.empty(0)).dtype
    for channels, side in dict.fromkeys(_likely_shapes(call.module)) if call.inputs == 1 else ():
        try:
            trace = Trace([torch.zeros(1, channels, side, side, dtype=dtype, device=call.device)]).run(call)
        except InputError:
            continue
        shapes = [each.step.result.shape for each in trace.softmaxes]
        tokens = next((shape[-1] for shape in shapes if len(shape) > 2 and shape[-1] == shape[-2]), 0)
        if 2 <= (across := isqrt(tokens)) <= side and tokens - across**2 <= MOST_OWN_TOKENS:
            patches = Patches(channels, side, across, dtype, transform)
            return replace(call, takes="pictures", feed=patches, fixed=(across**2,))
    return None


def _likely_shapes(module: nn.Module) -> Iterator[tuple[int, int]]:
    """Yield channels and sides: first what an attribute says, then what the patches and their positions imply."""
    first = next((each for each in module.modules() if isinstance(each, nn.Conv2d | nn.Linear)), None)
    attributes = (each for part in module.modules() for each in vars(part).items())
    named = [value for name, value in attributes if "im" in name and "size" in name]
    sides = [each[-1] if isinstance(each, tuple | list) and each else each for each in named]
    rows = [each.shape[-2] for name, each in module.state_dict().items() if "pos" in name and each.ndim > 1]
    for channels in [first.in_channels] if isinstance(first, nn.Conv2d) else (3, 1) if first else ():
        patch = first.stride[0] if isinstance(first, nn.Conv2d) else isqrt(first.in_features // channels)  # type: ignore[union-attr]
        implied = [patch * isqrt(count) for count in rows if count - isqrt(count) ** 2 <= MOST_OWN_TOKENS]
        yield from ((channels, side) for side in (*sides, *implied, *USUAL_SIDES) if type(side) is int and side <= 1024)
