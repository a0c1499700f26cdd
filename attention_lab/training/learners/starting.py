"""The model that a run starts from: a new one, or a saved one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import torch

from attention_lab.locales import say
from attention_lab.model import Config, InputError, Tokenizer, build, load_checkpoint, pick_device
from attention_lab.runners.loading import is_hub_folder, locate
from attention_lab.training.data.corpus import Pair
from attention_lab.training.data.labels import label_key
from attention_lab.training.settings import Preset, Settings

from .learner import Learner, OwnLearner

TOKENIZER_TEXTS, TOKENIZER_CHARACTERS = 400_000, 1000


def saved_learner(name: str, device: str) -> Learner:
    chosen, folder = pick_device(device), locate(name)
    if not is_hub_folder(folder):
        return OwnLearner(*load_checkpoint(folder, chosen))
    learner = _hub_learner(name)
    learner.model.to(chosen)
    return learner


def _hub_learner(name: str, labels: tuple[str, ...] = (), max_length: int | None = None) -> Learner:
    # Imported late, because transformers takes seconds.
    from .fine_tuning import HubLearner

    return HubLearner(locate(name), name, labels, max_length)


def new_learner(settings: Settings, preset: Preset, pairs: Sequence[Pair], labels: tuple[str, ...]) -> Learner:
    texts = [text for text, _ in pairs] if labels else [text for pair in pairs for text in pair]
    tokenizer = _learn_tokenizer(texts, settings.vocab_size or preset.vocab_size)
    config = Config(
        vocab_size=len(tokenizer),
        d_model=preset.d_model,
        n_heads=preset.n_heads,
        d_ff=4 * preset.d_model,
        encoder_layers=preset.layers,
        decoder_layers=0 if labels else preset.layers,
        dropout=preset.dropout if settings.dropout is None else settings.dropout,
        max_length=settings.max_length or preset.max_length,
        labels=labels,
        languages=tuple(settings.languages),
    )
    return OwnLearner(build(config), tokenizer)


def continued_learner(settings: Settings, labels: tuple[str, ...]) -> Learner:
    """Start from a saved model, with every weight that still fits. A classifier's output needs the same labels."""
    assert settings.start
    if is_hub_folder(locate(settings.start)):
        if not labels or settings.dropout is not None:
            raise InputError(say("train.hub_dropout" if labels else "train.hub_translator", name=settings.start))
        return _hub_learner(settings.start, labels, settings.max_length)
    saved, tokenizer = load_checkpoint(locate(settings.start), torch.device("cpu"))
    old = saved.config
    if old.labels and not labels:
        raise InputError(say("train.no_decoder", name=settings.start))
    same_labels = set(map(label_key, labels)) == set(map(label_key, old.labels))
    config = replace(
        old,
        decoder_layers=0 if labels else old.decoder_layers,
        dropout=0.1 if settings.dropout is None else settings.dropout,
        max_length=settings.max_length or old.max_length,
        labels=old.labels if same_labels else labels,
        languages=tuple(settings.languages) or old.languages[: 1 if labels else 2],
    )
    model = build(config)
    weights = {name: each for name, each in saved.state_dict().items() if same_labels or not name.startswith("output")}
    model.load_state_dict(weights, strict=False)
    return OwnLearner(model, tokenizer)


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
