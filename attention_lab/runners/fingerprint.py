"""Tells whether a model has changed. PyTorch's own counter misses fused optimisers, and changes through `.data`."""

import torch
from torch import nn
from xxhash import xxh3_64


def fingerprint(model: nn.Module | nn.Parameter) -> int:
    """Return a hash of which modules the model has, and of every byte of its weights and buffers."""
    model = model if isinstance(model, nn.Module) else nn.ParameterList([model])
    digest = xxh3_64(str([id(each) for each in model.modules()][1:]).encode())
    for tensor in (*model.parameters(), *model.buffers()):
        digest.update(tensor.detach().cpu().reshape(-1).contiguous().view(torch.uint8).numpy().data)
    return digest.intdigest()
