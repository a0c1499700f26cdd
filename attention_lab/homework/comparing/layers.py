"""Compares a student's attention layer or block with the paper's, however it stores its weights.

Every matrix is filled with one number, and every token is one number repeated. Then fused projections, a module for
each head and any order of heads all compute the same thing, and a wrong scale, axis, reshape or mask still shows.
What equal weights would hide, such as one projection used twice, is found afterwards from gradients.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial

import torch
from torch import Tensor, nn

from ..report import Mistake, Unsure
from ..source.sizes import D_MODEL, HEADS
from .anatomy import SQUARE, is_matrix, is_wide, matrices, norms
from .building import Build, randomised
from .calling import LENGTHS, Way, padding, scattered
from .versions import Faults, Result, close, expect, identify

GAIN = 1.2
"""What each levelled matrix multiplies a token by. It is not 1, so that a missing projection shows."""
SIZES = ((2, 5, 7), (2, 5, 5), (HEADS, HEADS, HEADS))
"""Batch, queries and keys. Right code passes the first. In the others a wrong axis gives a result, not a crash."""
Given = Mapping[str, Tensor]


@dataclass(frozen=True)
class Reference:
    """The paper's version of a part, with all that can be varied in it."""

    version: Callable[[Given, Faults], Tensor]
    faults: Sequence[str]
    paired: Sequence[str]
    designs: Sequence[Faults]
    hint: str
    attentions: int = 1
    keeps_norms: bool = True


def stand_in_norm(index: int, x: Tensor) -> Tensor:
    """A real norm would erase a token that is one number repeated. This marks it with the norm's place instead."""
    return x * (0.6, 0.7, 0.5)[index % 3] + (-0.2, 0.3, 0.1)[index % 3]


def levelled(module: nn.Module, keep_norms: bool) -> nn.Module:
    """Make each matrix multiply such a token by GAIN, clear the biases, and put stand-ins in the norms' place."""
    readers = {each.weight: each for each in module.modules() if isinstance(each, nn.Linear | nn.Conv1d)}
    for parameter in module.parameters():
        if not is_matrix(parameter):
            parameter.mul_(bool(parameter.min() == parameter.max()))
        elif parameter in readers:
            outputs, inputs = parameter.shape[:2]
            parameter.fill_(GAIN / (inputs if inputs == outputs else max(inputs, D_MODEL)))
        else:
            # A bare matrix does not say which side it reads. A feed-forward network's two share the difference.
            parameter.fill_(GAIN / (parameter.numel() ** 0.5 if is_wide(parameter) else D_MODEL))
    used: dict[nn.Module, int] = {}

    def stand_in(norm: nn.Module, inputs: tuple[Tensor, ...], _: object) -> Tensor:
        return stand_in_norm(used.setdefault(norm, len(used)), inputs[0]) if keep_norms else inputs[0]

    for norm in norms(module):
        norm.register_forward_hook(stand_in)
    return module


def compare_layer(build: Build, tried: Sequence[Way], reference: Reference, strict: bool) -> Result:
    """Return the result of the way in which the module is right, or raise its mistake."""
    if build.unlisted:
        raise Mistake("plain_list")
    module, errors = levelled(build.make(), reference.keeps_norms), list[Exception]()
    wide = any(isinstance(each, nn.Linear) and each.in_features == HEADS * D_MODEL for each in module.modules())
    wide = wide and sum(HEADS * D_MODEL in each.shape for each in matrices(module)) >= 4 * reference.attentions
    allowed = [design | {"wide_heads"} for design in reference.designs] if wide else reference.designs
    for sizes in SIZES:
        ran = list[Result]()
        results = _results(module, tried, reference, _inputs(*sizes), errors, ran)
        if found := identify(results, reference.faults, allowed, reference.paired):
            if sizes == SIZES[2] or (sizes == SIZES[1] and "causal" not in found.design):
                raise errors[0] if errors and sizes == SIZES[2] else Mistake("equal_lengths")
            _check_weights(randomised(build.make()), found.way, _inputs(*sizes), reference.attentions, strict)
            return found
        if ran:
            _check_unmasked(module, ran, replace(reference, designs=allowed), _inputs(*sizes))
            _check_basics(randomised(build.make()), ran[0].way, _inputs(*sizes))
            if sizes != SIZES[0] or not errors:
                break
    if not ran:
        raise errors[0] if errors else Unsure("cannot_call", reason="")
    if strict and not ran[0].got.isfinite().all():
        raise Mistake("nan")
    raise Unsure("unknown_design", reference.hint)


def _inputs(batch: int, queries: int, keys: int) -> dict[str, Tensor]:
    def tokens(length: int) -> Tensor:
        # Every sentence has tokens of both signs, or a ReLU could hide a fault by chance.
        signs = (-1) ** (torch.arange(length) + torch.arange(batch)[:, None])
        return (signs * (0.2 + 0.8 * torch.rand(batch, length)))[:, :, None].repeat(1, 1, D_MODEL)

    x, context = tokens(queries), tokens(keys)
    return {"x": x, "context": context, "causal": torch.ones(batch, 1, queries, queries, dtype=torch.bool).tril()}


def _varied(inputs: Given) -> dict[str, Tensor]:
    return {name: torch.randn_like(each) if each.is_floating_point() else each for name, each in inputs.items()}


def _given(way: Way, inputs: Given) -> dict[str, Tensor]:
    """Add what depends on the way: a mask that has no batch axis cannot be padding."""
    given = dict(inputs) if "context" in way.roles.values() else {**inputs, "context": inputs["x"]}
    (batch, queries, _), keys = given["x"].shape, given["context"].size(1)
    given["mask"] = padding(batch, queries, keys)
    if "mask" not in way.forms or "open" in inputs:
        given["mask"] = torch.ones_like(given["mask"])
    elif way.forms["mask"][0] == "query key":
        with torch.random.fork_rng(devices=[]):
            given["mask"] = scattered(queries, keys).expand(batch, 1, -1, -1)
    return given


def _results(
    module: nn.Module,
    tried: Sequence[Way],
    reference: Reference,
    inputs: Given,
    errors: list[Exception],
    ran: list[Result],
) -> Iterator[Result]:
    """Yield the result of each way that runs, and keep it in `ran`. The others' errors go into `errors`."""
    cases: dict[object, tuple[Given, Callable[[Faults], Tensor], Callable[[Faults], Tensor]]] = {}
    crashed = set()
    for way in tried:
        # A crash comes from shapes and types, so the other conventions of the same type would crash too.
        types = tuple((shape, encoding in ("look", "block")) for shape, encoding in way.forms.values())
        if (attempt := (*way.roles.items(), way.batch_first, types)) in crashed:
            continue
        shape = way.forms["mask"][0] if "mask" in way.forms else None
        if (case := ("context" in way.roles.values(), shape and shape == "query key")) not in cases:
            given: Given = _given(way, inputs)
            usual = cache(partial(_expected, reference, given, shape not in (None, "query key")))
            cases[case] = given, usual, partial(_expected_of_lengths, usual)
        given, version, of_lengths = cases[case]
        try:
            got = expect(way.output(module, given), Tensor, "tensor")
            if got.shape != given["x"].shape:
                raise Mistake(
                    "shape", got=list(got.shape), expected=list(given["x"].shape), axes="batch, length, d_model"
                )
        except Exception as error:
            errors.append(error)
            crashed.add(attempt)
            continue
        ran.append(Result(got, of_lengths if shape == LENGTHS else version, way))
        yield ran[-1]


def _expected(reference: Reference, given: Given, padded: bool, faults: Faults) -> Tensor:
    """Nothing reads the output at a padded token, so it may be anything."""
    output = reference.version(given, faults)
    if padded and given["context"] is given["x"]:
        return output.masked_fill(~given["mask"][:, 0, 0, :, None], torch.nan)
    return output


def _expected_of_lengths(version: Callable[[Faults], Tensor], faults: Faults) -> Tensor:
    """Right code that wants a mask may take lengths for a mask that blocks nothing, so they cannot show it ignored."""
    return torch.empty(0) if faults & {"mask_ignored", "cross_unmasked"} else version(faults)


def _check_unmasked(module: nn.Module, ran: Sequence[Result], reference: Reference, inputs: Given) -> None:
    """A mask can turn a wrong result into NaN, which says nothing. With a mask that blocks nothing, the fault shows."""
    tried = [*(each.way for each in ran), ran[0].way.unmasked()]
    results = _results(module, tried, reference, {**inputs, "open": torch.ones(1).bool()}, [], [])
    axes = [each for each in reference.faults if each.startswith("softmax_axis")]
    finite = [bool(each.got[0, 0].isfinite().all()) for each in ran if each.way.forms]
    if identify(results, axes, reference.designs, ()) and finite and not any(finite):
        raise Mistake("mask_nan")


def _check_basics(module: nn.Module, way: Way, inputs: Given) -> None:
    """Name what is wrong in any design: results that vary, or that depend on the batch in either order."""
    first, again = (way.output(module, _given(way, inputs)).nan_to_num() for _ in range(2))
    if not close(first, again):
        raise Mistake("unrepeatable")
    inputs, mixed = _varied(_inputs(*SIZES[1])), []
    other = {name: torch.cat([each[:1], each[1:] * each[1:]]) for name, each in inputs.items()}
    for batch_first in (True, False):
        bare = replace(way.unmasked(), batch_first=batch_first)
        with suppress(Exception):
            mixed.append(not close(*(bare.output(module, _given(bare, each))[0] for each in (inputs, other))))
    if mixed == [True, True]:
        raise Mistake("batch_mixed")


def _check_weights(module: nn.Module, way: Way, inputs: Given, attentions: int, strict: bool) -> None:
    """With random weights, each attention must train four matrices of its own."""
    with torch.enable_grad():
        output = way.output(module, _given(way, _varied(inputs)), strict)
        backward(output)
    used = sum(
        int(each.grad.count_nonzero()) for each in matrices(module) if each.grad is not None and not is_wide(each)
    )
    # Designs that share keys between heads on purpose come to a fraction of a matrix.
    if (count := used / SQUARE) < 4 * attentions and abs(count - round(count)) < 0.05:
        names = unused(module)
        fault = "one_attention" if round(count) == 4 else "projection_reused"
        raise Mistake(fault, *["unused"] * bool(names), names=names)
    if strict and (names := unused(module)):
        raise Mistake("unused", names=names)


def backward(output: Tensor) -> None:
    try:
        if output.requires_grad:
            output.backward(torch.randn_like(output))
    except RuntimeError as error:
        raise Mistake("backward") from error


def unused(module: nn.Module) -> str:
    """Return the names of the layers that the last backward pass did not reach."""
    names = (name for name, each in module.named_parameters() if each.grad is None and each.requires_grad)
    return ", ".join(dict.fromkeys(name.rpartition(".")[0] or name for name in names))
