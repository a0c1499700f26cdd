"""The model that a run starts from: a new one, or a saved one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import torch

from attention_lab.locales import say
from attention_lab.model import Config, InputError, Tokenizer, build, load_checkpoint, pick_device
from attention_lab.progress import announce
from attention_lab.runners.loading import is_hub_folder, locate
from attention_lab.training.data.corpus import Pair
from attention_lab.training.data.labels import same_labels
from attention_lab.training.settings import DROPOUT, PRESETS, Settings

from .learner import Learner

TOKENIZER_TEXTS, TOKENIZER_CHARACTERS = 400_000, 1000


def saved_learner(name: str | Path, device: str) -> Learner:
    chosen, folder = pick_device(device), locate(name)
    learner = _hub_learner(name) if is_hub_folder(folder) else Learner(*load_checkpoint(folder, chosen))
    learner.model.to(chosen)
    return learner


def first_learner(settings: Settings, pairs: Sequence[Pair], labels: tuple[str, ...]) -> Learner:
    """Return a new model of the preset's size, or the one that `settings.start` names with every weight that fits."""
    torch.manual_seed(settings.seed)
    if not settings.start:
        config = _config(PRESETS[settings.preset or "tiny"][0], settings, labels)
        announce(say("stage.tokenizer"), len(pairs))
        texts = [text for text, _ in pairs] if labels else [text for pair in pairs for text in pair]
        tokenizer = _learn_tokenizer(texts, config.vocab_size)
        return Learner(build(replace(config, vocab_size=len(tokenizer))), tokenizer)
    if is_hub_folder(folder := locate(settings.start)):
        if not labels or settings.dropout is not None:
            raise InputError(say("train.hub_dropout" if labels else "train.hub_translator", name=settings.start))
        return _hub_learner(settings.start, labels, settings.max_length)
    saved, tokenizer = load_checkpoint(folder, torch.device("cpu"))
    if saved.config.labels and not labels:
        raise InputError(say("train.no_decoder", name=settings.start))
    same = same_labels(labels, saved.config.labels)
    model = build(_config(saved.config, settings, saved.config.labels if same else labels))
    weights = {name: each for name, each in saved.state_dict().items() if same or not name.startswith("output")}
    model.load_state_dict(weights, strict=False)
    return Learner(model, tokenizer)


def _config(sizes: Config, settings: Settings, labels: tuple[str, ...]) -> Config:
    """Return the config of a model of those sizes, with the user's choices. With labels, it has no decoder."""
    if labels:
        sizes = replace(sizes, decoder_layers=0, labels=labels, languages=sizes.languages[:1])
    return settings.over(replace(sizes, dropout=DROPOUT))


def _hub_learner(name: str | Path, labels: tuple[str, ...] = (), max_length: int | None = None) -> Learner:
    # Imported late, because transformers takes seconds.
    from .fine_tuning import HubLearner

    return HubLearner(locate(name), str(name), labels, max_length)


def _learn_tokenizer(texts: list[str], vocab_size: int) -> Tokenizer:
    # SentencePiece skips a text of over 4,192 bytes, which a long review is.
    sample = [text[:TOKENIZER_CHARACTERS] for text in Random(0).sample(texts, min(len(texts), TOKENIZER_TEXTS))]
    try:
        tokenizer = Tokenizer.train(sample, vocab_size)
        # Unigram learns only pieces that different words share. With few words it runs out, and spells them in letters.
        return tokenizer if len(tokenizer) == vocab_size else Tokenizer.train(sample, vocab_size, "bpe")
    except RuntimeError as error:
        if needed := re.search(r"required_chars\. \d+ vs (\d+)", str(error)):
            raise InputError(say("train.characters", size=vocab_size, needed=int(needed[1]))) from error
        raise InputError(say("train.vocabulary", reason=str(error).split("] ")[-1].strip())) from error
