"""Exercise 5: layer norm and the feed-forward network."""

from functools import partial

import torch
from torch import Tensor, nn

from ..answers import Answer, Unlike
from ..comparing.building import Build, parameters, randomised
from ..comparing.layers import backward, levelled, unused
from ..comparing.versions import RIGHT, Faults, call, close, compare, designs, expect, pick
from ..report import Mistake
from ..source.sizes import D_MODEL

AXES = {"norm_axis:batch": (0,), "norm_axis:length": (1,), "norm_axis:tokens": (0, 1)}
AXES |= {"norm_axis:sentence": (1, 2), "norm_axis:all": (0, 1, 2)}
NORM_FAULTS = (*AXES, "norm_no_root", "norm_no_mean", "norm_unbiased", "norm_eps")


def normalised(x: Tensor, eps: float, faults: Faults) -> Tensor:
    axes = pick(faults, (2,), AXES)
    centred = x if faults & {"norm_no_mean", "rms_norm"} else x - x.mean(axes, keepdim=True)
    variance = x.var(axes, correction=int("norm_unbiased" in faults), keepdim=True)
    variance = x.square().mean(axes, keepdim=True) if "rms_norm" in faults else variance
    wrong = {"norm_no_root": variance + eps, "norm_eps": variance.sqrt() + eps}
    return centred / pick(faults, (variance + eps).sqrt(), wrong)


def check_norm(answer: Answer) -> Faults:
    def check(build: Build) -> Faults:
        norm = build.make()
        if not answer.strict and (list(norm.children()) or len(parameters(norm)) > 1):
            raise Unlike
        # Many published Transformers divide by the unbiased deviation plus eps, which trains just as well.
        allowed = [RIGHT] if answer.strict else designs(["norm_unbiased"], ["rms_norm"])
        inputs = [2 * torch.randn(2, 5, D_MODEL) + 1, torch.randn(2, 5, D_MODEL) / 300][: 1 + answer.strict]
        for x in inputs:
            got, version = call(norm, x, strict=answer.strict), partial(normalised, x, getattr(norm, "eps", 1e-5))
            design = compare(got, version, NORM_FAULTS, "batch, length, d_model", "hint.norm", allowed=allowed)
        if _unused_by(norm, x):
            raise Mistake("norm_no_weight")
        return design

    return answer.first_right("norm", check)


def check_feed_forward(answer: Answer) -> Faults:
    """Any activation will do, so the network is tested for what it must be able to do, and not for its numbers."""

    def check(build: Build) -> Faults:
        if sum(each.default is each.empty for each in parameters(build.module).values()) != 1:
            raise Unlike
        network, x = randomised(build.make()), torch.randn(2, 5, D_MODEL)
        got = expect(call(network, x, strict=answer.strict), Tensor, "tensor")
        if got.shape != x.shape:
            raise Mistake("shape", got=list(got.shape), expected=list(x.shape), axes="batch, length, d_model")
        if not close(got, call(network, x)):
            raise Mistake("unrepeatable")
        if not close(got[:1, :1], call(network, x[:1, :1])):
            raise Mistake("differs", "hint.feed_forward")
        # With levelled weights, a token and its level give the same result unless the activation comes first.
        plain = levelled(build.make(), keep_norms=False)
        level = torch.linspace(-2, 2, 9)[None, :, None].repeat(1, 1, D_MODEL)
        curve, rough = (call(plain, level + size * torch.tensor([1, -1]).repeat(D_MODEL // 2)) for size in (0, 1))
        if close(curve.diff(2, dim=1), torch.zeros(1, 7, D_MODEL), 1e-5) or not close(curve.mean(-1), rough.mean(-1)):
            raise Mistake("no_relu")
        if got.min() > -0.3:
            raise Mistake("relu_last")
        if names := _unused_by(network, x):
            raise Mistake("unused", names=names)
        return RIGHT

    return answer.first_right("feed_forward", check)


def _unused_by(module: nn.Module, x: Tensor) -> str:
    with torch.enable_grad():
        backward(call(module, x))
    return unused(module)
