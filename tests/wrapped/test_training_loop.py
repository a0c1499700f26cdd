"""`lab.watch` around a loop with one mistake, and around the ways of writing a right one."""

import copy

import pytest
import torch
import torch.nn.functional as F

import attention_lab as lab
from attention_lab.locales import languages, speaking

from .designs import HandedItsMask, MakesItsMasks, TorchTranslator
from .styles import GPT, PAD, SIZE, WORDS

pytestmark = pytest.mark.filterwarnings("ignore:enable_nested_tensor")
SOURCE = torch.tensor([[4, 5, 6, 7], [8, 9, PAD, PAD]])
TARGET = torch.tensor([[2, 10, 11, 12, 3], [2, 13, 3, PAD, PAD]])


def train(module, way=None, steps=4):
    parameters = [each for name, each in module.named_parameters() if "generator" not in name]
    optimisers = [torch.optim.AdamW(parameters if way in ("left_out", "two_optimisers") else module.parameters())]
    optimisers += [torch.optim.SGD(module.generator.parameters())] if way == "two_optimisers" else []
    for step in range(steps):
        read, labels = TARGET[:, :-1], TARGET[:, :-1] if way == "unshifted" else TARGET[:, 1:]
        if way == "copy_task":
            logits = module.usual(labels, read)
        else:
            logits = module.usual(read if isinstance(module, HandedItsMask) else SOURCE, read)
        logits = logits.softmax(dim=-1) if way in ("softmax", "softmax_and_log") else logits
        if way == "softmax_and_log":
            loss = F.nll_loss(logits.log_softmax(dim=-1).mT, labels, ignore_index=PAD)
        elif way == "masked_by_hand":
            loss = (F.cross_entropy(logits.mT, labels, reduction="none") * (labels != PAD)).mean()
        elif way == "smoothed":
            wanted = (F.one_hot(labels, SIZE) * 0.9 + 0.1 / SIZE) * (labels != PAD)[..., None]
            loss = F.kl_div(logits.log_softmax(dim=-1), wanted, reduction="sum")
        else:
            ignored = -100 if way == "padding" else PAD
            loss = F.cross_entropy(logits.flatten(0, 1), labels.flatten(), ignore_index=ignored)
        loss.backward()
        if way == "cleared_early":
            module.zero_grad()
        for optimiser in optimisers if way != "accumulating" or step % 2 else ():
            optimiser.step()
            if way != "never_cleared":
                optimiser.zero_grad(set_to_none=way != "zeroed")


@pytest.fixture(scope="module", params=[pytest.param(MakesItsMasks, marks=pytest.mark.full), TorchTranslator])
def model(request):
    return lab.wrap(request.param(), WORDS)


@pytest.mark.parametrize(
    ("way", "name", "code"),
    [
        ("unshifted", "target_not_shifted", "F.cross_entropy("),
        ("padding", "padding_in_loss", "F.cross_entropy("),
        ("softmax", "softmax_twice", "F.cross_entropy("),
        ("softmax_and_log", "softmax_twice", "F.nll_loss("),
        ("never_cleared", "gradients_not_cleared", "loss.backward()"),
        ("cleared_early", "no_gradients", "optimiser.step()"),
        ("left_out", "not_in_optimiser", "optimiser.step()"),
    ],
)
def test_a_mistake_in_the_loop_is_named_once_with_its_line(model, way, name, code):
    with lab.watch(model) as findings:
        train(model.model, way, steps=2)
    model.model.zero_grad()
    assert [(each.name, code in each.line.code) for each in findings] == [(name, True)]
    for language in languages():
        with speaking(language):
            assert str(findings[0].picture).splitlines()[-1] in repr(findings)


@pytest.mark.parametrize("way", ["accumulating", "masked_by_hand", "smoothed", "two_optimisers", "zeroed", "copy_task"])
def test_a_right_loop_gets_no_finding(model, way):
    with lab.watch(model) as findings:
        train(model.model, way)
    assert (findings, findings.notes) == ([], [])


@pytest.mark.parametrize(
    ("rows", "names", "notes"),
    [
        ([[2, 9, 5, 6, 7, 3], [2, 8, 3, 0, 0, 0], [2, 6, 4, 3, 0, 0]], ["padding_in_loss"], []),
        ([[2, 4, 5, 6, 7, 7], [2, 4, 8, 9, 9, 9], [2, 5, 6, 8, 9, 9]], [], ["no_pad"]),
        ([[2, 9, 5, 6, 7, 3], [2, 8, 8, 4, 5, 9], [2, 6, 4, 3, 7, 5]], [], []),
    ],
    ids=["padded", "sorted digits", "running text"],
)
def test_padding_that_no_tokenizer_names_is_found_in_the_batch(rows, names, notes):
    module, ids = GPT(), torch.tensor(rows)
    optimiser = torch.optim.SGD(module.parameters())
    with lab.watch(lab.wrap(module, call=lambda ids: module(ids, ids))) as findings:
        for _ in range(2):
            optimiser.zero_grad()
            module(ids[:, :-1], ids[:, 1:].contiguous())[1].backward()
            optimiser.step()
    assert ([each.name for each in findings], [each.name for each in findings.remarks]) == (names, notes)


def test_a_language_model_is_watched_with_no_wrap():
    with lab.watch(module := HandedItsMask()) as findings:
        train(module, "unshifted", steps=1)
    assert [each.name for each in findings] == ["target_not_shifted"]
    assert [each.name for each in findings.remarks] == ["no_steps"]


def test_the_training_is_bit_for_bit_what_it_is_unwatched(model):
    alone = copy.deepcopy(model.model)
    torch.manual_seed(1)
    train(alone, "padding")
    torch.manual_seed(1)
    with lab.watch(model):
        train(model.model, "padding")
    torch.testing.assert_close(model.model.state_dict(), alone.state_dict(), rtol=0, atol=0)


def test_a_compiled_module_is_watched_as_it_is_uncompiled_and_compiled_again_afterwards():
    graphs = []
    module = TorchTranslator()
    module.compile(backend=lambda graph, _: graphs.append(graph) or graph.forward)
    with lab.watch(lab.wrap(module, WORDS)) as findings:
        train(module, "unshifted", steps=2)
    assert [each.name for each in findings] == ["target_not_shifted"] and not graphs
    torch.compile(torch.neg, backend=lambda graph, _: graphs.append(graph) or graph.forward)(SOURCE)
    assert graphs
