import torch

from attention_lab.model import PAD


def padding_mask(ids):
    return (ids != PAD)[:, None, None, :]


def causal_mask(length):
    return torch.ones(length, length, dtype=torch.bool).tril()


def target_mask(ids):
    return padding_mask(ids) & causal_mask(ids.size(1))
