"""`lab.wrap`: from a torch module to a model that is ready to run."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runs.intervention import whole

from .calling import Callee
from .capture import Place, recorded
from .inputs import Input, find_inputs
from .operations import Awake
from .outputs import is_causal, meant_to_write, read_output
from .runner import WrappedRunner
from .survey import Layout, survey
from .vocabulary import vocabulary_of


@torch.no_grad()
def wrap(
    module: nn.Module,
    tokenizer: Any = None,
    *,
    call: Callable[..., Any] | None = None,
    start: int | None = None,
    end: int | None = None,
    pad: int | None = None,
    target_tokenizer: Any = None,
    labels: Sequence[str] | None = None,
    causal: bool | None = None,
    examples: Sequence[str] = (),
) -> WrappedRunner:
    """Any torch module, unchanged, as a model to `run`, edit, `serve` and `diagnose`. See docs/your-model.md.

    It is called as `module(ids)` or `module(source, target)`, with [1, length] tensors, unless `call` takes its place.
    """
    callee = Callee(_checked(module), call)
    labels, examples = labels and _texts("labels", labels), _texts("examples", examples)
    vocabularies = [
        vocabulary_of(tokenizer),
        vocabulary_of(tokenizer if target_tokenizer is None else target_tokenizer),
    ]
    given = {"start": start, "end": end, "pad": pad}
    roles = {role: whole(role, token) for role, token in given.items() if token is not None}
    for vocabulary in vocabularies:
        shared = target_tokenizer is None or vocabulary is vocabularies[1]
        vocabulary.roles |= {role: token for role, token in roles.items() if shared or role == "pad"}
    inputs, lengths = find_inputs(callee, vocabularies)
    for role, token in roles.items():
        if not 0 <= token < (size := inputs[0 if role == "pad" else -1].size):
            raise InputError(say("error.range", name=role, value=token, low=0, high=size - 1))
    trials = [callee.ids(*map(Input.ordinary, inputs, each)) for each in lengths]
    with Awake(callee.parameters):
        layout = survey(callee, trials)
        seen = recorded(callee, layout.sites, trials[0])
        leading, *_ = [_first_place(callee, layout, trials[0], seen, side) for side in range(callee.inputs)]
    masks = [mask for (_, _, name), mask in seen.items() if name == "mask"]
    writes = causal
    if causal is None:
        writes = start is not None or (callee.inputs == 1 and meant_to_write(callee, layout, inputs[0], masks))
    output = read_output(callee, layout, inputs[-1], [each[-1] for each in lengths], labels, bool(writes))
    headless_decoder = output.answers == "nothing" and causal is not False and all(map(is_causal, masks))
    if output.answers == "continuation" or headless_decoder:
        if layout.extra:
            raise InputError(say("wrap.own_start"))
        layout = layout.as_decoder()
    return WrappedRunner(callee, layout, inputs, output, lengths, leading, labels, causal, examples)


def _checked(module: Any) -> nn.Module:
    if isinstance(module, type) or not isinstance(module, nn.Module):
        raise InputError(say("wrap.not_module", type=getattr(module, "__name__", type(module).__name__)))
    if isinstance(module, torch.jit.ScriptModule):
        raise InputError(say("wrap.scripted"))
    # What torch.compile returns holds the module that it was given.
    return getattr(module, "_orig_mod", module)


def _texts(name: str, given: Any) -> list[str]:
    texts = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [None]
    if not all(isinstance(each, str) for each in texts):
        raise InputError(say("error.list", name=name, member="str"))
    if name == "labels" and (twice := [each for each, count in Counter(texts).items() if count > 1]):
        raise InputError(say("wrap.label_twice", label=twice[0]))
    return [str(each) for each in texts]


def _first_place(callee: Callee, layout: Layout, ids: Sequence[Tensor], seen: Mapping[Place, Tensor], side: int) -> int:
    """Where attention finds an input's first token: the place of the value that moves when that token is changed.

    It comes after any tokens of the model's own. A model that shifts its input would have every label wrong.
    """
    sites = layout.of("decoder") if side else layout.of("encoder", "cross")
    if not sites:
        return 0
    changed, values = [each.clone() for each in ids], (sites[0].kind, 0, "v")
    changed[side][0, 0] = ids[side][0, 1]
    moved = (recorded(callee, layout.sites, changed)[values] != seen[values]).any(dim=(0, 1, 3))
    first, extra = int(moved.int().argmax()), 0 if side else layout.extra
    if first > extra or (extra and moved.sum() != 1):
        raise InputError(say("wrap.shifted", line=sites[0].line))
    return first
