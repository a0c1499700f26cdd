"""Sentence encoders: each of two texts becomes one vector, and the answer is the cosine between them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from attention_lab.model import Site, listening
from attention_lab.runners.answers import Numbers
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runners.reading import check_length
from attention_lab.runs.run import Run, Task, axes_of
from attention_lab.runs.sentence import Sentence

from .bert import Bert, is_encoder
from .runner import first_position
from .snapshots import POOLING

POOLINGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}


def choose(config: Any, architecture: str) -> type["SentenceEncoder"] | None:
    headless = is_encoder(config) and architecture.partition("For")[2] in ("", "MaskedLM")
    return SentenceEncoder if headless and pooling_of(config.name_or_path) else None


def pooling_of(name: str) -> str | None:
    """Return "mean" or "cls" from the files of sentence-transformers, or None unless that gives the whole vector."""
    from huggingface_hub import try_to_load_from_cache

    try:
        path = Path(name, POOLING) if Path(name).is_dir() else Path(str(try_to_load_from_cache(name, POOLING)))
        settings, modules = json.loads(path.read_bytes()), json.loads((path.parents[1] / "modules.json").read_bytes())
    except (OSError, ValueError):
        return None
    ways = [POOLINGS.get(key, value) for key, value in settings.items() if key.startswith("pooling_mode") and value]
    plain = all(each["type"].endswith(("Transformer", "Pooling", "Normalize")) for each in modules)
    return ways[0] if plain and ways in (["mean"], ["cls"]) else None


class Similarity(Numbers):
    lacking = "no_second"

    def rows(self, task: Task) -> Sequence[int]:
        return [0] if "pair" in task.keywords else []

    def fill(self, run: Run, task: Task, logits: Tensor) -> Run:
        return replace(super().fill(run, task, logits), notices=run.notices)


class SentenceEncoder(Bert):
    """Both texts go through one pass, so that one map shows them. Neither can see the other, and each starts at 0."""

    answers = Similarity(["similarity"])
    can = Capabilities(purpose="similarity", answers="similarity", accepts=("pair",))

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._pooling, self._first_position = pooling_of(self.module.config.name_or_path), first_position(self.module)

    def _prepare(self, text: str, pair: str | None = None) -> Task:
        source = self._read(text)
        lengths = [len(source)]
        if pair is not None:
            second, shift = self.reader.read(pair, role="pair")[0], len(text) + 1
            moved = (replace(each, start=each.start + shift, end=each.end + shift) for each in second.pieces)
            source, lengths = Sentence(f"{text} {pair}", (*source.pieces, *moved)), [*lengths, len(second)]
            check_length(len(source), self.reader.limit, "source")
        positions = [self._first_position + at for length in lengths for at in range(length)]
        inputs = {"input_ids": source.ids, "position_ids": positions}
        return Task(source, None, None, axes_of(source, None), self.sizes, inputs)

    def _starts(self, task: Task) -> Tensor:
        """Return True at the first token of each text."""
        return self._ids(task.inputs["position_ids"])[0] == self._first_position

    def _mean_outputs(self, task: Task, heads: Tensor) -> Tensor:
        """Each text gets its own mean, or the other would leak into it."""
        texts = heads.tensor_split(self._starts(task).nonzero()[1:, 0].tolist(), dim=1)
        return torch.cat([each.mean(dim=1, keepdim=True).expand_as(each) for each in texts], dim=1)

    def _forward(self, task: Task, copies: int) -> Tensor:
        starts = self._starts(task)
        owner = starts.cumsum(dim=0)

        def keep_apart(site: Site, x: Any) -> Any:
            return x & (owner[:, None] == owner) if site.name == "mask" else x

        with listening(keep_apart):
            states = self._encoded(task, copies)[0]
        pooled = starts if self._pooling == "cls" else torch.ones_like(starts)
        first, second = (states[:, pooled & (owner == each)].mean(dim=1) for each in (1, owner[-1]))
        return Numbers.as_logits(torch.cosine_similarity(first, second, dim=-1)[:, None])
