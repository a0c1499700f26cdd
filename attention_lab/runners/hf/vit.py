"""ViT, which labels a picture from its patches."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from attention_lab.runners.capabilities import Capabilities
from attention_lab.runs.picture import Picture, open_picture
from attention_lab.runs.run import Task
from attention_lab.runs.sentence import Sentence

from .classifier import HubClassifier
from .runner import unique


def choose(config: Any, architecture: str) -> type["Vit"] | None:
    return Vit if config.model_type == "vit" else None


class Vit(HubClassifier):
    maker, picture_maker, has_tokenizer = "AutoModelForImageClassification", "ViTImageProcessorPil", False
    can = Capabilities(purpose="picture", answers="label", reads="picture")

    @cached_property
    def labels(self) -> list[str]:  # type: ignore[override]
        """Each class's first name. An ImageNet label is a list of names for one thing."""
        names = self.module.config.id2label
        return unique([names[index].split(",")[0] for index in range(len(names))])

    def _outputs(self, task: Task, copies: int) -> Tensor:
        pixels = task.inputs["pixels"].expand(copies, -1, -1, -1)
        return self.call(pixel_values=pixels).logits

    def _prepare(self, picture: Any) -> Task:
        pixels = self._pixels(open_picture(picture))
        side = getattr(self.module.config, "vision_config", self.module.config).patch_size
        rows, columns = pixels.size(-2) // side, pixels.size(-1) // side
        names = ["[CLS]", *(f"{row},{column}" for row in range(rows) for column in range(columns))]
        source = Sentence.of_labels(names, special=1)
        # Undone from the model's own input, so that whatever was resized or cropped, the patches line up with it.
        mean, spread = (torch.tensor(each, device="cpu").reshape(-1, 1, 1) for each in self._normalisation())
        seen = ((pixels[0].cpu() * spread + mean) * 255).round().clamp(0, 255).byte().permute(1, 2, 0).numpy()
        shown = Picture(seen[: rows * side, : columns * side], rows, columns)
        return Task(source, None, None, {"encoder": (source, source)}, self.sizes, {"pixels": pixels}, shown)

    def _normalisation(self) -> tuple[Any, Any]:
        return (self.processor.image_mean, self.processor.image_std) if self.processor.do_normalize else (0.0, 1.0)

    def _pixels(self, picture: Image.Image) -> Tensor:
        with torch.device("cpu"):
            found = self.processor(picture, input_data_format="channels_last", return_tensors="pt")
        return found["pixel_values"].to(self.device)

    def _trial_inputs(self) -> Mapping[str, Any]:
        return {"pixel_values": self._pixels(Image.radial_gradient("L").convert("RGB"))}
