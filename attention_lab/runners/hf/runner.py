"""What the Hugging Face families share: the way to the tap, and a check that it changes nothing."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from attention_lab.locales import say
from attention_lab.model import InputError, listening
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.editing import Editor
from attention_lab.runners.long_attention import SHORT_TEXT
from attention_lab.runners.recording import Projection, Recorder
from attention_lab.runners.wrapped.capture import Capture
from attention_lab.runners.wrapped.survey import Layout, survey
from attention_lab.runs.intervention import Intervention
from attention_lab.runs.run import Task
from attention_lab.runs.sentence import Sentence

from .attention import NAME, passing, register
from .layers import hook_layers
from .quiet import quietly
from .reader import Reader

MOST_TOKENS = 8192
"""For a model whose weights can be worked out from its queries and keys. Any other's are all kept, up to SHORT_TEXT."""
TOLERANCE = 1e-3
TRIAL_TEXT = "a cat on a mat"


class HubRunner(BaseRunner):
    """Runs a Hugging Face model. Each family's file has a subclass, which its `choose` function returns."""

    maker: ClassVar[str]
    """The name of the class of transformers that loads its weights. A family's file does not import transformers,
    which takes seconds, so the page can list what the family does before any model is loaded."""
    picture_maker: ClassVar[str | None] = None
    """The name of the class that loads its image processor, if it reads pictures."""
    has_tokenizer: ClassVar[bool] = True
    last_resort: ClassVar[bool] = False
    """Whether it opens a model only if no other family does."""
    module: Any
    follow: Callable[[], None] | None = None
    """For a model that the user holds: gives `module` its weights as they now are."""
    reader: Reader
    _layout: Layout | None = None
    """Where its attention is, if it has no attention interface and is watched as any wrapped module is."""

    def __init__(self, model: Any, tokenizer: Any, processor: Any, name: str) -> None:
        self.module, self.processor, self.name = model.eval().requires_grad_(False), processor, name
        if tokenizer is not None:
            self.reader = self._reader(tokenizer, token_limit(model.config, tokenizer, model))
        self.can = replace(self.can, rotary=any(name.endswith("inv_freq") for name, _ in model.named_buffers()))
        self._kinds = {module: self._kind(path) for path, module in model.named_modules()}
        register()
        try:
            with torch.no_grad(), quietly():
                hook_layers(model)
                self._take_over(trial := Recorder("q", "divisor", "heads", "state", "position_bias"))
        except (LookupError, ValueError, RuntimeError, TypeError, AttributeError) as error:
            raise InputError(say("hf.cannot_follow", name=name, reason=first_line(error))) from error
        self._fuses = not self._layout and all(name != "position_bias" for _, _, name in trial.seen)
        if self._fuses:
            self._kept_names = ("q", "k", "v", "mask", "divisor", "cache")
        elif tokenizer is not None:
            self.reader.limit = min(self.reader.limit, SHORT_TEXT)
        found = self._found_layers(trial)
        lens = found and self.can.answers != "nothing"
        words = found and self.can.reads == "text" and self._table_fits(trial)
        self.can = replace(
            self.can, states=found, nearest_words=words, logit_lens=lens, patching=True, attribution=lens
        )

    @property
    def model(self) -> Any:
        """The model, with its matrices laid out in memory as transformers has them: loading may have changed that."""
        for each in () if self.shared else self.module.parameters():
            each.data = each.data.contiguous()
        return super().model

    @property
    def version(self) -> int:
        self._catch_up()
        return super().version

    def editor(self, task: Task, intervention: Intervention, gates: Mapping[str, Tensor] | None = None) -> Editor:
        """Return the editor, with the padding mask on: nothing is padded, so any mask is the model's own window."""
        return super().editor(task, replace(intervention, padding_mask=True), gates)

    def check(self, task: Task, intervention: Intervention) -> None:
        super().check(task, intervention)
        if self._layout:
            self._layout.check(replace(intervention, padding_mask=True))

    def embeddings(self, stack: str) -> tuple[Tensor, Callable[[int], str]]:
        return self.module.get_input_embeddings().weight, self.reader.label

    def projection(self, kind: str, layer: int) -> Projection:
        if self._layout and self._layout.detailed:
            return self._layout.projection(kind, layer)
        if self._layout or (linear := self._projections[kind][layer]) is None:
            raise InputError(say("hf.no_arithmetic", name=self.name))
        # GPT-2's Conv1D stores its matrix the other way round.
        return (linear.weight.T if isinstance(linear, nn.Linear) else linear.weight), linear.bias

    def _read(self, text: str) -> Sentence:
        return self.reader.read(text)[0]

    def _catch_up(self) -> None:
        super()._catch_up()
        if self.follow:
            self.follow()

    def call(self, part: Any = None, **inputs: Any) -> Any:
        """Call the model, or a `part` of it, so that it reaches the tap."""
        with passing(self._kinds, self._fuses):
            if self._layout:
                return Capture(self._layout.sites, copies=len(inputs["input_ids"])).run(lambda: self.module(**inputs))
            return (part or self.module)(**inputs)

    def _ids(self, ids: Any, copies: int = 1) -> Tensor:
        return torch.tensor([ids], device=self.device).expand(copies, -1)

    def _reader(self, tokenizer: Any, limit: int) -> Reader:
        return Reader(tokenizer, limit, self.name, self.module.config.get_text_config().vocab_size)

    def _kind(self, path: str) -> str:
        """Return the kind of attention that a module at this path would compute."""
        return "encoder"

    def _trial_inputs(self) -> Mapping[str, Any]:
        return {"input_ids": self._ids(self.reader.read(TRIAL_TEXT)[0].ids)}

    def _take_over(self, trial: Recorder) -> None:
        """Give the model our attention function. If that changes its output, refuse it: its maps would be wrong."""
        inputs = self._trial_inputs()
        self.module.set_attn_implementation("eager")
        expected = self.module(**inputs)[0]
        self.module.set_attn_implementation(NAME)
        with listening(trial), passing(self._kinds) as counted, _linear_inputs(self.module) as given:
            found = self.module(**inputs)[0]
        if not counted.attentions:
            return self._survey(inputs)
        if not torch.allclose(found, expected, atol=TOLERANCE * float(expected.abs().max()), rtol=0):
            raise NotImplementedError("its attention is not softmax(Q Kᵀ) V")
        self.can = replace(self.can, scaled=any(x != 1 for site, x in trial.seen.items() if site[2] == "divisor"))
        sizes, self._projections = {}, {}
        for kind in (kind for kind in ("encoder", "decoder", "cross") if kind in counted.attentions):
            layers = range(counted.attentions[kind])
            if len({trial.seen[kind, layer, "q"].shape for layer in layers}) > 1:
                raise NotImplementedError("its layers differ in their heads or their tokens")
            sizes[kind] = len(layers), trial.seen[kind, 0, "q"].size(1)
            self._projections[kind] = [_reader_of(trial.seen[kind, layer, "heads"], given) for layer in layers]
        self.sizes = sizes

    def _found_layers(self, trial: Recorder) -> bool:
        """Whether each stack showed a [position, d_model] state before its layers, and one after each."""
        wanted = {kind: layers + 1 for kind, (layers, _) in self.sizes.items() if kind != "cross"}
        return wanted == {stack: len(states) for stack, states in trial.states().items()} and all(
            each.ndim == 2 and len(each) > 1 and each.shape == states[0].shape
            for states in trial.states().values()
            for each in states
        )

    def _table_fits(self, trial: Recorder) -> bool:
        """Whether it has a table of token embeddings that is as wide as its states. ALBERT's is narrower."""
        stack, states = next(iter(trial.states().items()))
        try:
            return self.embeddings(stack)[0].size(1) == states[0].size(1)
        except (AttributeError, NotImplementedError):
            return False

    def _survey(self, inputs: Mapping[str, Any]) -> None:
        if list(inputs) != ["input_ids"]:
            raise NotImplementedError("it does not use transformers' attention interface")
        ids = inputs["input_ids"]
        longer = torch.cat([ids, ids[:, 1:3]], dim=1)
        try:
            layout = survey(lambda ids: self.module(input_ids=ids)[0], [(ids,), (longer,)])
        except InputError as error:
            # Its advice is about the arguments of lab.wrap.
            raise NotImplementedError("no softmax of every token against every token was found in it") from error
        if layout.extra:
            raise NotImplementedError("it adds tokens of its own to the text")
        self._layout = layout.as_decoder() if self._kinds[self.module] == "decoder" else layout
        self.sizes, self.can = self._layout.sizes, replace(self.can, scaled=layout.scaled)


@contextmanager
def _linear_inputs(model: nn.Module) -> Iterator[list[tuple[nn.Module, Tensor]]]:
    from transformers.pytorch_utils import Conv1D

    given: list[tuple[nn.Module, Tensor]] = []
    linears = (module for module in model.modules() if isinstance(module, nn.Linear | Conv1D))
    hooks = [each.register_forward_pre_hook(lambda module, x: given.append((module, x[0]))) for each in linears]
    try:
        yield given
    finally:
        for hook in hooks:
            hook.remove()


def _reader_of(heads: Tensor, given: list[tuple[nn.Module, Tensor]]) -> Any:
    """Return W_O: the one layer that was given the heads side by side. With a gate or a norm in between, None."""
    joined = heads.transpose(1, 2).flatten()
    readers = {module for module, x in given if torch.equal(x.flatten(), joined)}
    return readers.pop() if len(readers) == 1 else None


def first_position(model: nn.Module) -> int:
    """Return the number of a text's first position. RoBERTa and its kin start after the padding token's."""
    tables = (module for path, module in model.named_modules() if path.endswith("position_embeddings"))
    return sum(at + 1 for table in tables if (at := getattr(table, "padding_idx", None)) is not None)


def token_limit(config: Any, tokenizer: Any, model: Any = None) -> int:
    positions = getattr(getattr(config, "text_config", config), "max_position_embeddings", SHORT_TEXT)
    return int(min(MOST_TOKENS, tokenizer.model_max_length, positions - (first_position(model) if model else 0)))


def first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200]


def unique(labels: list[str]) -> list[str]:
    """Add its number to any label that repeats. ImageNet has two classes named "crane"."""
    seen: dict[str, None] = {}
    for index, label in enumerate(labels):
        seen[f"{label} ({index})" if label in seen else label] = None
    return list(seen)
