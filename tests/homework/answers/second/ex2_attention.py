import torch


def attention(q, k, v, mask=None):
    powers = torch.einsum("bhqd,bhkd->bhqk", q * k.shape[-1] ** -0.5, k).exp()
    powers = powers if mask is None else powers * mask
    weights = powers / powers.sum(-1, keepdim=True)
    return [torch.einsum("bhqk,bhkd->bhqd", weights, v), weights]
