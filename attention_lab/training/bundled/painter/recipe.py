"""Trains the painter as a translator, from a caption's words to a picture's codes."""

import json
import random
from collections.abc import Generator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from attention_lab.model import BOS, UNK, Config, Tokenizer, Translator, write_atomically
from attention_lab.runners.own import limits
from attention_lab.runners.own.codebook import code_word, cut, nearest, read_codebook
from attention_lab.training.data.batches import Example
from attention_lab.training.learners.learner import Learner
from attention_lab.training.loop import StepReport, train
from attention_lab.training.settings import Recipe

from .captions import WORDS, caption
from .clustering import learn_codebook
from .shapes import GRID, OUTLINES, PATCH, draw, layouts

PAINTER = Recipe(steps=1000, batch_tokens=3000, rate=6e-3, warm_up=40, label_smoothing=0.0, save_every=200)
CODES, CODEBOOK_PICTURES = 1024, 1500
ALONE_REPEATS = 12
"""There are far fewer pictures of one shape than of two."""
STRANGER_SHARE = 0.3
"""This share of the captions gets unknown words at random places, so that the model learns to read past them."""
FORGOTTEN_SHARES = (0.0, 0.5, 0.9, 1.0, 1.0)
"""The shares of its patches that the decoder may be denied. One is drawn for each picture."""


class ForgetfulLearner(Learner):
    """Replaces some of the patches that the decoder reads back by <unk>: word dropout (Bowman et al. 2016).

    Without that it reads the caption for a shape's first patch, and carries on from the patch before.
    """

    side_by_side = False

    def read_back(self, tokens: Tensor) -> Tensor:
        shares = torch.tensor(FORGOTTEN_SHARES)[torch.randint(len(FORGOTTEN_SHARES), (len(tokens), 1))]
        forgotten = (torch.rand(tokens.shape) < shares).to(self.device) & (tokens != BOS)
        return tokens.masked_fill(forgotten, UNK)


def word_tokenizer(words: list[str]) -> Tokenizer:
    """Return a tokenizer in which each of the words is one token, and any other word is <unk>."""
    exactly = {"byte_fallback": False, "character_coverage": 1.0, "normalization_rule_name": "identity"}
    return Tokenizer.train(words, len(words) + 4, "word", hard_vocab_limit=True, **exactly)


def train_painter(runs: Path, device: torch.device, recipe: Recipe = PAINTER) -> Generator[StepReport]:
    folder, (taught, _) = runs / "painter", layouts()
    codebook = read_codebook(folder) or learn_codebook(map(draw, taught[:CODEBOOK_PICTURES]), CODES)
    codebook.save(folder)
    known = {"format_version": limits.FORMAT_VERSION, "subjects": list(OUTLINES), "most_subjects": 2}
    write_atomically(folder / limits.FILE, (json.dumps(known) + "\n").encode())
    tokenizer = word_tokenizer([*WORDS, *map(code_word, range(len(codebook)))])
    taught = taught + [each for each in taught if each.way == "alone"] * (ALONE_REPEATS - 1)

    # Few patches differ, so each is looked up once.
    numbers: dict[bytes, int] = {}
    patches = {each: [numbers.setdefault(p.tobytes(), len(numbers)) for p in cut(draw(each), PATCH)] for each in taught}
    codes = nearest(np.array([np.frombuffer(patch, np.uint8) for patch in numbers]), codebook.patches)
    tokens = [tokenizer.encode(code_word(code))[1] for code in codes]
    # A picture always has the same number of patches, so it needs no </s>.
    targets = {each: [BOS, *(tokens[number] for number in patches[each])] for each in taught}

    def epoch(rng: random.Random) -> list[Example]:
        return [Example(_with_strangers(tokenizer.encode(caption(each, rng)), rng), targets[each]) for each in taught]

    torch.manual_seed(recipe.seed)
    config = Config(
        vocab_size=len(tokenizer),
        d_model=96,
        n_heads=4,
        d_ff=256,
        encoder_layers=1,
        decoder_layers=2,
        max_length=GRID * GRID + 1,
        languages=("en",),
    )
    return train(ForgetfulLearner(Translator(config).to(device), tokenizer), epoch, recipe, folder)


def _with_strangers(ids: list[int], rng: random.Random) -> list[int]:
    if rng.random() < STRANGER_SHARE:
        for _ in range(rng.randint(1, 3)):
            place = rng.choice([1, rng.randrange(1, len(ids)), rng.randrange(1, len(ids))])
            ids[place:place] = [UNK] * rng.choice([1, 1, 1, 2])
    return ids
