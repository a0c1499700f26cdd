import torch
from torch import nn

from attention_lab.model import PAD, Cache, padding_mask


def test_the_encoder_matches_pytorch(tiny_translator, source, oracle, assert_same_with_gradients):
    encoder, x = tiny_translator.encoder, torch.randn(*source.shape, 32, requires_grad=True)
    expected = oracle(encoder, x, src_key_padding_mask=source == PAD)
    assert_same_with_gradients(encoder(x, padding_mask(source)), expected, [x, *encoder.parameters()])


def test_the_decoder_matches_pytorch(tiny_translator, source, oracle, assert_same_with_gradients):
    decoder = tiny_translator.decoder
    x, memory = torch.randn(2, 5, 32, requires_grad=True), torch.randn(*source.shape, 32, requires_grad=True)
    future = nn.Transformer.generate_square_subsequent_mask(5)
    expected = oracle(decoder, x, memory, tgt_mask=future, memory_key_padding_mask=source == PAD)
    output = decoder(x, memory, padding_mask(source), Cache())
    assert_same_with_gradients(output, expected, [x, memory, *decoder.parameters()])
