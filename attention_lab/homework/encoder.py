"""Exercise 5: the encoder."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from attention_lab.model import MultiHeadAttention

from .diagnosis import Faults, pick
from .modules import compare_forward, make, require
from .stacks import check_stack
from .sublayers import CONFIGS, WRAP_FAULTS, Sublayer, check_feed_forward, check_norm, padded, wrapped
from .submission import Submission

LAYERS = {"self_attention": MultiHeadAttention, "feed_forward": nn.Module, "norm_1": nn.Module, "norm_2": nn.Module}
FAULTS = (*WRAP_FAULTS, "mask_ignored", "mask_inverted", "mask_on_queries")
LENGTHS = ((4, 2, 3, 1), (3, 5))


def encoder_block(block: Any, x: Tensor, mask: Tensor, faults: Faults) -> Tensor:
    """With the student's own sublayers."""
    wrong = {"mask_ignored": torch.ones_like(mask), "mask_inverted": ~mask, "mask_on_queries": mask.mT}
    sublayers: list[Sublayer] = [
        ("attention", lambda x: block.self_attention(x, x, pick(faults, mask, wrong)), block.norm_1),
        ("feed", block.feed_forward, block.norm_2),
    ]
    return wrapped(x, sublayers, faults)


def check_layer_norm(submission: Submission) -> None:
    for config in CONFIGS:
        check_norm(make(submission["LayerNorm"], config.d_model), config.d_model)


def check_network(submission: Submission) -> None:
    for config in CONFIGS:
        check_feed_forward(make(submission["FeedForward"], config), config)


def check_block(submission: Submission) -> None:
    for config, lengths in zip(CONFIGS, LENGTHS, strict=True):
        block = make(submission["EncoderBlock"], config)
        require(block, LAYERS)
        check_feed_forward(block.feed_forward, config)
        for norm in (block.norm_1, block.norm_2):
            check_norm(norm, config.d_model)
        inputs = (torch.randn(len(lengths), max(lengths), config.d_model), padded(*lengths))
        compare_forward(block, inputs, partial(encoder_block, block, *inputs), FAULTS, "hint.block")


def check_encoder(submission: Submission) -> None:
    for config in CONFIGS:
        stack = make(submission["Encoder"], config)
        check_stack(stack, config.encoder_layers, torch.randn(2, 5, config.d_model), padded(3, 5))


NAMES = {"EncoderBlock"}
PARTS = {
    "LayerNorm": check_layer_norm,
    "FeedForward": check_network,
    "EncoderBlock": check_block,
    "Encoder": check_encoder,
}
