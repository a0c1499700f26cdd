import torch


def padding_mask(ids):
    return ids.bool().view(len(ids), 1, 1, -1).repeat(1, 1, ids.size(1), 1)


def causal_mask(length):
    return torch.tensor([[[key <= query for key in range(length)] for query in range(length)]])


def target_mask(ids):
    return padding_mask(ids).tril()
