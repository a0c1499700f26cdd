"""Exercise 8: turn your encoder into a classifier, and train it on film reviews.

1. Download the Large Movie Review Dataset (Maas et al. 2011) from https://ai.stanford.edu/~amaas/data/sentiment/
   and unpack it beside this file, so that aclImdb/train is here.
2. Fill in the four blanks. The checker brings its own data, so only its last part has to wait for your training.
3. `python ex8_film_reviews.py` trains for a few minutes on a CPU, and writes my-reviewer.safetensors.
   Hand that in too, with the exercises that this one imports.
4. `attention-lab --model ex8_film_reviews.py:build` opens your model in the browser.

    attention-lab check ex8_film_reviews.py
"""

import random
from pathlib import Path

import torch
from ex1_positions import positional_encoding  # noqa: F401
from ex4_masks import padding_mask  # noqa: F401
from ex5_encoder import Encoder  # noqa: F401
from jaxtyping import Float, Int
from torch import Tensor, nn

import attention_lab as lab
from attention_lab.homework.projects.trained import load, save
from attention_lab.model import PAD, Config, Tokenizer, pad_batch  # noqa: F401

HERE = Path(__file__).parent
TRAINED = HERE / "my-reviewer.safetensors"
LABELS = ("negative", "positive")
MOST_TOKENS, STEPS, BATCH = 96, 2000, 32
Review = tuple[str, str]


def read_reviews(folder: Path) -> list[Review]:
    """The (text, label) pairs of a folder such as aclImdb/train, in any order.

    Each review is a UTF-8 file. Those in pos/ are "positive" and those in neg/ are "negative"; unsup/ has no labels.
    Turn each "<br />" into a space, and then each run of white space into one space, with none at either end.
    """
    raise NotImplementedError


def split(reviews: list[Review], share: float, seed: int) -> tuple[list[Review], list[Review]]:
    """The reviews to train on, and about `share` of them to validate on. The same seed gives the same split.

    The reviews may come sorted by label, and both sides need both labels. Some texts occur twice: no text may be
    on both sides. You may drop the copies.
    """
    raise NotImplementedError


class Classifier(nn.Module):
    def __init__(self, config: Config) -> None:
        """Make an `nn.Embedding`, your `Encoder`, and an `nn.Linear` from d_model to `len(config.labels)`."""
        super().__init__()
        raise NotImplementedError

    def forward(self, ids: Int[Tensor, "batch length"]) -> Float[Tensor, "batch label"]:
        """Return a logit for each label.

        Embed, add the positions, and encode. Then take the mean of the real tokens' vectors, without the padding.
        """
        raise NotImplementedError


def train_step(
    model: nn.Module, optimiser: torch.optim.Optimizer, ids: Int[Tensor, "batch length"], labels: Int[Tensor, "batch"]
) -> float:
    """Take one step down the mean cross entropy, and return that loss."""
    raise NotImplementedError


def build() -> object:
    return lab.wrap(*load(TRAINED, Classifier), labels=LABELS)


def main() -> None:
    if TRAINED.exists():
        raise SystemExit(f"{TRAINED.name} is already there. Delete it to train again.")
    train, valid = split(read_reviews(HERE / "aclImdb" / "train"), share=0.02, seed=0)
    tokenizer = Tokenizer.train([text for text, _ in train[::10]], vocab_size=4000)

    def tensors(reviews: list[Review]) -> tuple[Tensor, Tensor]:
        """A review's verdict is often at its end, so that is the part to keep."""
        ids = pad_batch([tokenizer.encode(text)[-MOST_TOKENS:] for text, _ in reviews])
        return ids, torch.tensor([LABELS.index(label) for _, label in reviews])

    config = Config(
        vocab_size=len(tokenizer), d_model=32, n_heads=2, d_ff=64, encoder_layers=1, decoder_layers=0, labels=LABELS
    )
    model = Classifier(config)
    optimiser = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, max_lr=1e-2, total_steps=STEPS, pct_start=0.1)
    for step in range(1, STEPS + 1):
        loss = train_step(model, optimiser, *tensors(random.choices(train, k=BATCH)))
        schedule.step()
        if step % 100 == 0:
            print(f"Step {step} of {STEPS}: loss {loss:.2f}", flush=True)
    save(TRAINED, model.eval(), config, tokenizer)
    ids, labels = tensors(valid)
    print(f"Right on {(model(ids).argmax(-1) == labels).float().mean():.0%} of {len(valid)} unseen reviews")


if __name__ == "__main__":
    main()

# Questions
# 1. Open your model. Is the word with the most weight also the word that matters most when you hide it?
# 2. Does it understand "not good"? Compare it with a BERT that you fine-tune: see `attention-lab train --help`.
