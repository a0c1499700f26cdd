"""The lab shows the module as it is now, however it is trained, and never disturbs that training."""

import copy
import threading
from functools import cache

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.attention.bias import causal_lower_right
from torch.nn.attention.flex_attention import create_block_mask, flex_attention

import attention_lab as lab

from .designs import TorchClassifier
from .styles import PAD, WIDTH, WORDS, Classifier, Custom, attend

pytestmark = pytest.mark.filterwarnings("ignore:.*nested tensors", "ignore:flex_attention called without")
IDS = torch.tensor([[4, 5, 6, 7]])


def shown(model, text="a b c d"):
    return list(model.run(text).probabilities.values())


@torch.no_grad()
def own(module, ids=IDS):
    return copy.deepcopy(module).eval()(ids)[0].float().softmax(dim=-1).tolist()


def step(module, optimiser):
    optimiser.zero_grad()
    F.cross_entropy(module(IDS), torch.tensor([1])).backward()
    optimiser.step()


def test_a_fused_step_and_a_change_of_precision_both_show():
    model = lab.wrap(module := TorchClassifier(), WORDS)
    before, version = shown(model), model.version
    step(module, torch.optim.AdamW(module.parameters(), lr=0.05, fused=True))
    assert shown(model) == pytest.approx(own(module), abs=1e-5) != before
    assert model.version != version
    module.bfloat16()
    assert shown(model) == pytest.approx(own(module), abs=0.02)


class Autocasting(TorchClassifier):
    def forward(self, x):
        with torch.autocast("cpu", torch.bfloat16):
            return super().forward(x, x == PAD)


@pytest.mark.parametrize("make", [Autocasting, lambda: TorchClassifier().bfloat16()])
def test_half_precision_opens_with_its_details_and_no_finding(make):
    model = lab.wrap(module := make(), WORDS)
    assert shown(model) == pytest.approx(own(module), abs=0.02)
    assert model.run("a b", details=True, states=True).attention["encoder"].details.q.dtype == np.float32
    assert lab.diagnose(model) == []


def test_a_compiled_module_is_never_compiled_for_the_lab():
    def refuse(*_):
        raise AssertionError("compiled")

    module = TorchClassifier()
    expected = own(module)
    module.compile(backend=refuse)
    module.encoder = torch.compile(module.encoder, backend=refuse)
    assert shown(lab.wrap(torch.compile(module, backend=refuse), WORDS)) == pytest.approx(expected, abs=1e-5)


def test_a_module_opens_after_the_compiler_has_run():
    class NotYetSeen(TorchClassifier):
        pass

    torch.compile(lambda x: x + 1, backend="eager")(IDS)
    assert shown(lab.wrap(module := NotYetSeen(), WORDS)) == pytest.approx(own(module), abs=1e-5)


class Flexible(Custom):
    def forward(self, ids):
        x, length = self.embedding(ids)[:, None], ids.size(1)
        if self.mix == "lower right":
            return self.output(F.scaled_dot_product_attention(x, x, x, causal_lower_right(length, length))[:, 0])
        mask = create_block_mask(lambda b, h, q, k: k <= q, None, None, length, length, device="cpu")
        return self.output(flex_attention(x, x, x, lambda score, b, h, q, k: score + (k - q) / 2, mask)[:, 0])


@pytest.mark.parametrize(("kernel", "slope"), [("lower right", 0), ("flex", 0.5)])
def test_torchs_newer_kernels_open_with_the_weights_that_they_stand_for(kernel, slope):
    module = Flexible(kernel)
    run = lab.wrap(module, WORDS).run("a b c d", new_tokens=1)
    x, places = module.embedding(IDS)[0].detach(), torch.arange(4)
    scores = x @ x.T / x.size(1) ** 0.5 + slope * (places - places[:, None])
    expected = scores.masked_fill(places > places[:, None], -torch.inf).softmax(dim=-1)
    np.testing.assert_allclose(run.attention["decoder"].weights[0, 0], expected, atol=1e-6)


def test_a_layer_whose_attention_cannot_be_seen_is_not_left_out_in_silence(monkeypatch):
    # In place of compiling, which takes seconds.
    monkeypatch.setattr(torch, "compile", lambda *args, **given: lambda q, *rest: (q, q[..., 0], q[..., 0]))

    def mix(x):
        x = attend(x)[:, None]
        return torch.nn.attention.flex_attention.flex_attention(x, x, x)[:, 0]

    with pytest.raises(lab.InputError, match=r"flex_attention as it is reached in mix, test_live_module\.py"):
        lab.wrap(Custom(mix), WORDS)


class MeanOverEverything(TorchClassifier):
    def __init__(self):
        super().__init__()
        # torch takes the nested path only with an even number of heads.
        self.encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(WIDTH, 2, 32, batch_first=True), 2)

    def forward(self, x):
        return self.head(self.encoder(self.words(x), src_key_padding_mask=x == PAD).mean(dim=1))


@pytest.mark.parametrize("text", ["a b <pad> <pad>", "a <pad> b <pad>"])
def test_the_nested_tensor_path_gives_the_modules_own_answer(text):
    module, ids = MeanOverEverything(), torch.tensor([[WORDS.index(word) for word in text.split()]])
    assert shown(lab.wrap(module, WORDS), text) == pytest.approx(own(module, ids), abs=1e-5)


@cache
def ones(length):
    return torch.ones(length, 1)


class Touchy(Classifier):
    """It has all that a second caller could disturb: dropout, noise, running statistics, and two caches."""

    def __init__(self):
        super().__init__(None)
        self.norm, self.calls = nn.BatchNorm1d(3), []

    def forward(self, ids):
        self.calls.append(self.training)
        x = super().forward(ids) * ones(ids.size(1)) + 1e-9 * torch.randn(3)
        return self.norm(F.dropout(x, 0.1).mT).mean(dim=-1)


@pytest.mark.parametrize("through_call", [False, True])
def test_training_in_another_thread_is_bit_for_bit_what_it_is_alone(through_call):
    def train(module, wait=lambda: None):
        torch.manual_seed(1)
        optimiser = torch.optim.AdamW(module.parameters())
        for _ in range(12):
            wait()
            step(module, optimiser)

    served = Touchy()
    train(alone := copy.deepcopy(served))
    ones.cache_clear()
    model = lab.wrap(served, WORDS, call=(lambda ids: served(ids)) if through_call else None)
    with torch.inference_mode():
        shown(model)
    # Each step starts together with a request, however the two threads are scheduled.
    together, answers = threading.Barrier(2, timeout=60), set()
    (thread := threading.Thread(target=train, args=(served, together.wait))).start()
    for _ in range(12):
        together.wait()
        answers.add(tuple(shown(model)))
    thread.join()
    torch.testing.assert_close(served.state_dict(), alone.state_dict(), rtol=0, atol=0)
    assert served.calls == [True] * 12 and len(answers) > 1


@pytest.mark.parametrize("precision", ["the caller's autocast", "bfloat16", "its own autocast"])
def test_attribution_works_in_half_precision(precision):
    torch.manual_seed(0)
    module = TorchClassifier().eval()
    exact = lab.attribution(lab.wrap(module, WORDS), IDS, answer=0, rival=1)
    call = torch.autocast("cpu", torch.bfloat16)(lambda ids: module(ids)) if precision == "its own autocast" else None
    model = lab.wrap(module.bfloat16() if precision == "bfloat16" else module, WORDS, call=call)
    with torch.autocast("cpu", torch.bfloat16, enabled=(outside := precision == "the caller's autocast")):
        found = lab.attribution(model, IDS, answer=0, rival=1)
    assert found.heads["encoder"] == pytest.approx(exact.heads["encoder"], abs=1e-6 if outside else 0.02)
