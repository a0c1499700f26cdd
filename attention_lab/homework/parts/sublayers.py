"""Exercise 5: layer norm and the feed-forward network."""

import torch
from torch import Tensor

from ..answers import Answer
from ..comparing.building import Build, parameters
from ..comparing.layers import levelled, randomised, unreached
from ..comparing.results import call, shaped
from ..comparing.versions import PAPER, DesignChoices, Reference, Version, close, compare, designs
from ..report import Mistake, Unexplained, Unlike
from ..source.sizes import D_MODEL

WRONG_AXES = {"batch": [0], "length": [1], "tokens": [0, 1], "sentence": [1, 2], "all": [0, 1, 2]}


def normalised(x: Tensor, eps: float, version: Version) -> Tensor:
    axes = version.pick([2], {f"norm_axis:{name}": each for name, each in WRONG_AXES.items()})
    centred = x if version.has("norm_no_mean") or version.uses("rms_norm") else x - x.mean(axes, keepdim=True)
    variance = x.var(axes, correction=int(version.has("norm_unbiased")), keepdim=True)
    variance = x.square().mean(axes, keepdim=True) if version.uses("rms_norm") else variance
    wrong = {"norm_no_root": variance + eps, "norm_eps": variance.sqrt() + eps}
    return centred / version.pick((variance + eps).sqrt(), wrong)


def check_norm(answer: Answer, build: Build) -> DesignChoices:
    norm = build.make()
    if not answer.strict and (list(norm.children()) or len(parameters(norm)) > 1):
        raise Unlike
    # Many published Transformers divide by the unbiased deviation plus eps, which trains just as well.
    allowed = [PAPER] if answer.strict else designs(["rms_norm"], ["norm_unbiased"])
    large, small = 2 * torch.randn(2, 5, D_MODEL) + 1, torch.randn(2, 5, D_MODEL) / 300
    for x in (large, small) if answer.strict else (large,):
        reference = Reference(normalised, x, getattr(norm, "eps", 1e-5))
        design = compare(call(norm, x, strict=answer.strict), reference, "batch, length, d_model", "hint.norm", allowed)
    if unreached(norm, lambda: call(norm, large)):
        raise Mistake("norm_no_weight")
    return design


def check_feed_forward(answer: Answer, build: Build) -> None:
    """Any activation will do, so the network is tested for what it must be able to do, and not for its numbers."""
    if sum(each.default is each.empty for each in parameters(build.module).values()) != 1:
        raise Unlike
    network, x = randomised(build.make()), torch.randn(2, 5, D_MODEL)
    got = shaped(call(network, x, strict=answer.strict), x.shape)
    if not close(got, call(network, x)):
        raise Mistake("unrepeatable")
    if not close(got[:1, :1], call(network, x[:1, :1])):
        raise Unexplained("differs", "hint.feed_forward")
    # With levelled weights, a token and its level give the same result unless the activation comes first.
    plain, level = levelled(build.make()), torch.linspace(-2, 2, 9)[None, :, None].repeat(1, 1, D_MODEL)
    curve, rough = call(plain, level), call(plain, level + torch.tensor([1, -1]).repeat(D_MODEL // 2))
    if close(curve.diff(2, dim=1), torch.zeros(1, 7, D_MODEL), 1e-5) or not close(curve.mean(-1), rough.mean(-1)):
        raise Mistake("no_relu")
    if got.min() > -0.3:
        raise Mistake("relu_last")
    if names := unreached(network, lambda: call(network, x)):
        raise Mistake("unused", names=names)
