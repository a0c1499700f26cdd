"""How each family tells positions apart, read from its real weights."""

from dataclasses import dataclass

import numpy as np
import torch

from attention_lab.runners.base import BaseRunner
from attention_lab.runs.run import Floats

LENGTH = 64


@dataclass(frozen=True, eq=False)
class Scheme:
    table: Floats
    """What is stored or computed for each position, or for T5 each head and distance."""
    effect: Floats
    """[position, position], or for T5 and rotary models [head, query, key]."""


def cosines(table: Floats) -> Floats:
    unit = table / np.linalg.norm(table, axis=1, keepdims=True)
    return unit @ unit.T


def _weight(model: BaseRunner, *endings: str) -> Floats:
    tensors = [*model.module.named_parameters(), *model.module.named_buffers()]
    return next(tensor for name, tensor in tensors if name.endswith(endings)).detach().cpu().numpy()


def added_table(model: BaseRunner) -> Scheme:
    """Return the table that is added to the embeddings: our sinusoids, or BERT's or GPT-2's learned rows."""
    table = _weight(model, "embedding.encoding", "position_embeddings.weight", "wpe.weight")[:LENGTH]
    return Scheme(table, cosines(table))


def patch_table(model: BaseRunner) -> Scheme:
    """Return ViT's table of positions, without the row for [CLS]."""
    table = _weight(model, "position_embeddings")[0, 1:]
    return Scheme(table, cosines(table))


def relative_bias(model: BaseRunner) -> Scheme:
    """Return the bias of T5's encoder. The table is [head, key - query], from -(LENGTH / 2) up."""
    module = next(each for each in model.module.modules() if getattr(each, "has_relative_attention_bias", False))
    bias = module.compute_bias(LENGTH + 1, LENGTH + 1)[0].cpu().numpy()  # type: ignore[operator]
    return Scheme(bias[:, LENGTH // 2], bias[:, :LENGTH, :LENGTH])


def rotary(model: BaseRunner) -> Scheme:
    """Return each pair's cosine, and layer 0's scores for one repeated word, where only the position differs."""
    angles = torch.outer(torch.arange(LENGTH), torch.tensor(_weight(model, "rotary_emb.inv_freq")))
    details = model.run("A" + " the" * LENGTH, details=True).attention["decoder"].arithmetic
    return Scheme(angles.cos().numpy(), details.scores[0, :, -LENGTH:, -LENGTH:])
