from dataclasses import replace

import torch
from torch import nn
from torch.testing import assert_close

from attention_lab.model import PAD, build, listening, positional_encoding


def embed(model, ids):
    return model.embedding.table(ids) * 32**0.5 + positional_encoding(ids.size(1), 32)


def test_the_translator_matches_pytorch(tiny_translator, source, target, oracle, assert_same_with_gradients):
    model, future = tiny_translator, nn.Transformer.generate_square_subsequent_mask(target.size(1))
    memory = oracle(model.encoder, embed(model, source), src_key_padding_mask=source == PAD)
    x = oracle(model.decoder, embed(model, target), memory, tgt_mask=future, memory_key_padding_mask=source == PAD)
    assert_same_with_gradients(model(source, target), x @ model.embedding.table.weight.T, list(model.parameters()))


def test_the_classifier_matches_pytorch(tiny_classifier, source, oracle, assert_same_with_gradients):
    model = tiny_classifier
    x = oracle(model.encoder, embed(model, source), src_key_padding_mask=source == PAD)
    assert_same_with_gradients(model(source), model.output(x[:, 0]), list(model.parameters()))


def test_the_models_hold_none_of_pytorchs_transformer(tiny_translator, tiny_classifier):
    modules = [*tiny_translator.modules(), *tiny_classifier.modules()]
    names = {kind.__name__ for module in modules for kind in type(module).mro() if kind.__module__.startswith("torch")}
    assert "Linear" in names
    assert names <= {"Module", "ModuleList", "Linear", "Embedding", "LayerNorm", "Dropout", "_DropoutNd"}


def test_a_later_word_cannot_change_an_earlier_prediction(tiny_translator, source):
    first, second = (tiny_translator(source[:1], torch.tensor([[2, 7, last]])) for last in (8, 9))
    assert_close(first[:, :2], second[:, :2])
    assert not torch.allclose(first[:, 2], second[:, 2])


def test_padding_changes_no_output(tiny_translator, tiny_classifier, source, target):
    logits, labels = tiny_translator(source, target), tiny_classifier(source)
    for row in range(2):
        read, written = (ids[row][ids[row] != PAD][None] for ids in (source, target))
        assert_close(logits[row, : written.size(1)], tiny_translator(read, written)[0], atol=1e-4, rtol=1e-4)
        assert_close(labels[row], tiny_classifier(read)[0], atol=1e-4, rtol=1e-4)


def test_padding_changes_no_weight(tiny_translator, source, target, recorder):
    with listening(recorder):
        tiny_translator(source, target)
    padded = {key: tensor[1:] for key, tensor in recorder.seen.items() if key[-1] == "weights"}
    with listening(recorder):
        tiny_translator(source[1:, :4], target[1:])
    assert len(padded) == 6
    for key, weights in padded.items():
        queries, keys = recorder.seen[key].shape[2:]
        assert_close(weights[:, :, :queries, :keys], recorder.seen[key], atol=1e-5, rtol=1e-4)
        assert not weights[..., keys:].any()


def test_dropout_acts_in_training_only(tiny_translator, source, target):
    model = build(replace(tiny_translator.config, dropout=0.3))
    assert not model.train()(source, target).equal(model(source, target))
    assert model.eval()(source, target).equal(model(source, target))
