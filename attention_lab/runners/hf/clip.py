"""CLIP, which scores a picture against captions."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from attention_lab.locales import say
from attention_lab.model import InputError, Listener
from attention_lab.runners.answers import Label
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runners.editing import Editor
from attention_lab.runners.reading import typed_text
from attention_lab.runs.run import Task

from .runner import HubRunner
from .vit import Vit

MOST_CAPTIONS = 8


def choose(config: Any, architecture: str) -> type["Clip"] | None:
    return Clip if config.model_type == "clip" else None


class Captions(Label):
    """The labels are the captions that came with the picture."""

    def label(self, task: Task, choice: int) -> str:
        return task.inputs["captions"][choice].text


class Clip(Vit):
    """The picture's tower is the "encoder". The text's is causal, so it is the "decoder", and shows one caption."""

    maker, picture_maker, has_tokenizer = "CLIPModel", "CLIPImageProcessorPil", True
    can = Capabilities(purpose="captions", answers="label", reads="picture", accepts=("captions", "target"))

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.answers = Captions(())

    def logits(self, task: Task, *listeners: Listener, copies: int = 1) -> Tensor:
        """Listeners hear the picture and the caption on show. The other captions get the edits that fit any text."""
        editors = [each for each in listeners if isinstance(each, Editor)]
        others = [Editor(each.intervention.without_places, each.stand_ins, each.gates) for each in editors]
        pixels, read = task.inputs["pixels"].expand(copies, -1, -1, -1), []
        with self._passing(listeners):
            seen = self.call(self.module.get_image_features, pixel_values=pixels).pooler_output
        for caption in task.inputs["captions"]:
            with self._passing(listeners if caption is task.target else others):
                ids = self._ids(caption.ids, copies)
                read.append(self.call(self.module.get_text_features, input_ids=ids).pooler_output)
        cosines = torch.cosine_similarity(seen[:, None], torch.stack(read, dim=1), dim=-1)
        return cosines[:, None] * self.module.logit_scale.exp()

    def _prepare(self, picture: Any, captions: Sequence[str] = (), target: str | None = None) -> Task:
        """`target` is the caption whose attention is kept: the first, unless it is given."""
        if isinstance(captions, str) or not isinstance(captions, Sequence):
            raise InputError(say("error.list", name="captions", member="str"))
        # CLIP's tokenizer ignores the space around a caption, so two that differ only there are one.
        trimmed = (typed_text(text, self.reader.limit, "caption") for text in captions[:99])
        by_text = {text: self.reader.read(text, role="caption")[0] for text in trimmed}
        if not 2 <= len(by_text) <= MOST_CAPTIONS:
            raise InputError(
                say("error.captions", count=len(captions if len(by_text) > 2 else by_text), limit=MOST_CAPTIONS)
            )
        if target is not None and str(target).strip() not in by_text:
            raise InputError(say("error.choice", name="target", value=repr(target), choices="; ".join(by_text)))
        shown, seen = by_text[next(iter(by_text)) if target is None else target.strip()], super()._prepare(picture)
        axes, inputs = {**seen.axes, "decoder": (shown, shown)}, {**seen.inputs, "captions": list(by_text.values())}
        return Task(seen.source, shown, None, axes, self.sizes, inputs, seen.picture)

    def _kind(self, path: str) -> str:
        return "decoder" if path.startswith("text_model") else "encoder"

    def _trial_inputs(self) -> Mapping[str, Any]:
        return {**super()._trial_inputs(), **HubRunner._trial_inputs(self)}
