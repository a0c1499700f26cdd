"""A Hugging Face model that the user already holds becomes a runner, and is left as it was found."""

import re
from copy import deepcopy
from typing import Any

import torch
import transformers
from torch import nn

from attention_lab.locales import say
from attention_lab.model import InputError

from .bert import Bert
from .loading import BROKEN, family_of
from .runner import HubRunner


def adopt(model: Any, given: Any, device: torch.device | None) -> HubRunner:
    """Return a runner that follows the model. `given` is a tokenizer, an image processor, or one that holds both."""
    name = model.name_or_path or type(model).__name__
    if not all(each.is_floating_point() and not each.is_meta for each in model.parameters()):
        raise InputError(say("hf.not_plain", name=name))
    # A user's subclass opens as the class of transformers that it extends.
    known = next(each for each in type(model).__mro__ if each.__module__.startswith("transformers.")).__name__
    family = family_of(model.config, name, known)
    twin = _twin(model)
    places = {id(mine): name for name, mine in _tensors(twin)}
    if not isinstance(twin, _wanted_class(family, twin.config)):
        if issubclass(family, Bert):
            family, twin = family if family.maker == Bert.maker else Bert, twin.base_model
        else:
            twin = _with_head(family, twin, name)
    followed = [(mine, places[id(mine)]) for _, mine in _tensors(twin) if id(mine) in places]
    tokenizer = processor = None
    if family.has_tokenizer:
        tokenizer = _part(model, given, "tokenizer", transformers.PreTrainedTokenizerBase, transformers.AutoTokenizer)
    if family.picture_maker:
        processor = _part(
            model,
            given,
            "image_processor",
            transformers.BaseImageProcessor,
            getattr(transformers, family.picture_maker),
        )

    def follow() -> None:
        """Take the user's weights as they now are. Float32 ones on the device are shared, and others are copied."""
        now = dict(_tensors(model, remove_duplicate=False))
        for mine, place in followed:
            theirs = now[place].detach()
            mine.data = theirs.to(device or theirs.device, torch.float32 if theirs.is_floating_point() else None)

    follow()
    runner = family(twin, tokenizer, processor, name)
    runner.follow = follow
    return runner


def _tensors(model: nn.Module, **options: Any) -> list[tuple[str, torch.Tensor]]:
    return [*model.named_parameters(**options), *model.named_buffers(**options)]


def _twin(model: Any) -> Any:
    """Return a copy with modules and settings of its own around the same numbers, so it takes no more memory."""
    twin = deepcopy(model, {id(each): nn.Parameter(each.detach(), requires_grad=False) for each in model.parameters()})
    for config in (module.config for module in twin.modules() if isinstance(module, transformers.PreTrainedModel)):
        config.output_attentions, config.output_hidden_states, config.return_dict = False, False, True
    return twin


def _wanted_class(family: type[HubRunner], config: Any) -> type:
    """Return the class that the family's maker builds for this config. transformers has a table for each Auto class."""
    if not family.maker.startswith("Auto"):
        return getattr(transformers, family.maker)
    words = re.findall(r"LM|Seq2Seq|[A-Z][a-z]+", family.maker.removeprefix("Auto"))
    table = "_".join([*words, "MAPPING"]).upper().replace("SEQ2SEQ", "SEQ_TO_SEQ_CAUSAL")
    return getattr(transformers, table).get(type(config), type(None))


def _with_head(family: type[HubRunner], body: Any, name: str) -> Any:
    """Give an `AutoModel` its output layer, if that is the embedding matrix again. Otherwise refuse it."""
    with torch.device("meta"):
        whole = _wanted_class(family, body.config)(body.config)
    if isinstance(body, type(whole.base_model)):
        setattr(whole, whole.base_model_prefix, body)
        whole.tie_weights()
    if any(each.is_meta for each in (*whole.parameters(), *whole.buffers())):
        raise InputError(say("hf.no_output_layer", name=name, maker=family.maker))
    return whole


def _part(model: Any, given: Any, attribute: str, kind: type, maker: Any) -> Any:
    """Return the user's tokenizer or processor, copied since a call changes its settings, or load the model's."""
    if isinstance(part := getattr(given, attribute, given), kind):
        return deepcopy(part)
    missing = InputError(say("hf.give_tokenizer", name=model.name_or_path or type(model).__name__))
    if not model.name_or_path or not isinstance(given, transformers.PreTrainedTokenizerBase | None):
        raise missing
    try:
        found = maker.from_pretrained(model.name_or_path, trust_remote_code=False)
    except BROKEN as error:
        raise missing from error
    # From a folder with no tokenizer's files, transformers makes one that has only the special tokens.
    if attribute == "tokenizer" and len(found) <= len(found.all_special_ids):
        raise missing
    return found
