"""A Hugging Face folder becomes the runner for its family."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

import torch
import transformers
from huggingface_hub.errors import StrictDataclassError
from safetensors import SafetensorError
from transformers.pytorch_utils import Conv1D

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners import hf

from .bert import Bert, BertMaskedLM
from .quiet import quietly
from .runner import HubRunner, first_line

BROKEN = (
    OSError, ValueError, KeyError, TypeError, RuntimeError, AssertionError, ImportError, SafetensorError,
    StrictDataclassError,
)  # fmt: skip


def load_hub_model(folder: Path, name: str, device: torch.device) -> HubRunner:
    family = family_of(read_part(transformers.AutoConfig, folder, name), name)
    model, missing = load_weights(getattr(transformers, family.maker), folder, name)
    if family is BertMaskedLM and missing:
        family, (model, missing) = Bert, load_weights(transformers.AutoModel, folder, name)
    # Nothing reads the pooler of a model that has no head.
    if lacking := sorted(key for key in missing if family.maker != Bert.maker or "pooler" not in key):
        raise InputError(say("hf.incomplete", name=name, weight=lacking[0]))
    tokenizer = read_part(transformers.AutoTokenizer, folder, name) if family.has_tokenizer else None
    processor = family.picture_maker and read_part(getattr(transformers, family.picture_maker), folder, name)
    for each in model.modules():
        if isinstance(each, Conv1D):
            # The same matrix, laid out in memory as a Linear's is, which is what `quick_linear` needs.
            each.weight.data = each.weight.data.T.contiguous().T
    return family(model.to(device), tokenizer, processor, name)


def read_part(maker: Any, folder: Path, name: str, **options: Any) -> Any:
    try:
        with quietly():
            return maker.from_pretrained(folder, local_files_only=True, trust_remote_code=False, **options)
    except BROKEN as error:
        raise InputError(say("hf.unreadable", name=name, reason=first_line(error))) from error


def load_weights(maker: Any, folder: Path, name: str, **options: Any) -> tuple[Any, set[str]]:
    """Return the model, and the weights that the folder lacks: transformers makes those up, and only logs it."""
    wanted = {"use_safetensors": True, "dtype": torch.float32, "attn_implementation": "eager"}
    model, found = read_part(maker, folder, name, output_loading_info=True, **wanted | options)
    return model, set(found["missing_keys"])


def family_of(config: Any, name: str, architecture: str | None = None) -> type[HubRunner]:
    """Return the runner's class, from whichever file of this folder has a `choose` that takes the model."""
    architecture = architecture or (config.architectures or [""])[0]
    files = (import_module(f".{found.name}", __package__) for found in iter_modules(hf.__path__))
    if families := [each for file in files if hasattr(file, "choose") and (each := file.choose(config, architecture))]:
        return min(families, key=lambda family: family.last_resort)
    raise InputError(say("hf.unsupported", name=name, architecture=architecture or config.model_type))
