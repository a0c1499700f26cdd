"""Exercise 7: assemble an English-German translator from your own parts, and train it (figure 1, and section 5).

1. Download deu-eng.zip from https://www.manythings.org/anki/ and put its deu.txt beside this file.
   The sentences are by the volunteers of tatoeba.org, under CC BY 2.0 FR.
2. Fill in the four blanks. The checker brings its own data, so only its last part has to wait for your training.
3. `python ex7_translator.py` trains for a few minutes on a CPU, and writes my-translator.safetensors.
   Hand that in too, with the exercises that this one imports.
4. `attention-lab --model ex7_translator.py:build` opens your model in the browser.

    attention-lab check ex7_translator.py
"""

import random
from pathlib import Path

import torch
from ex1_positions import positional_encoding  # noqa: F401
from ex4_masks import padding_mask  # noqa: F401
from ex5_encoder import Encoder  # noqa: F401
from ex6_decoder import Decoder  # noqa: F401
from jaxtyping import Float, Int
from torch import Tensor, nn

from attention_lab.homework.projects.trained import load, save
from attention_lab.model import BOS, EOS, PAD, Config, Tokenizer, pad_batch  # noqa: F401

HERE = Path(__file__).parent
TRAINED = HERE / "my-translator.safetensors"
MOST_WORDS, STEPS, BATCH = 6, 1500, 64
Pair = tuple[str, str]


def read_pairs(path: Path) -> list[Pair]:
    """The (English, German) pairs of a UTF-8 file, in its order. Skip blank lines.

    A line is English, a tab, German, and in newer files another tab and an attribution. Quotation marks are
    part of the sentences.
    """
    raise NotImplementedError


def split(pairs: list[Pair], share: float, seed: int) -> tuple[list[Pair], list[Pair]]:
    """The pairs to train on, and about `share` of them to test on. The same seed gives the same split.

    Tatoeba has two traps. It is sorted by length. And one English sentence often has several translations: if one
    is trained on and another is tested, the score rewards memory. So keep all the pairs of an English sentence on
    one side, and count sentences as the same if they differ only in case or in a final ".", "!" or "?".
    """
    raise NotImplementedError


class Translator(nn.Module):
    def __init__(self, config: Config) -> None:
        """Make an `nn.Embedding`, your `Encoder`, your `Decoder`, and an `nn.Linear` from d_model to the vocabulary.

        Both languages share the `config.vocab_size` tokens.
        """
        super().__init__()
        raise NotImplementedError

    def forward(
        self, source: Int[Tensor, "batch source"], target: Int[Tensor, "batch target"]
    ) -> Float[Tensor, "batch target vocab_size"]:
        """Return the logits of the token that follows each token of `target`.

        Embed each side and add its positions. Encode the source, and decode the target against that memory.
        """
        raise NotImplementedError


def train_step(
    model: nn.Module,
    optimiser: torch.optim.Optimizer,
    source: Int[Tensor, "batch source"],
    target: Int[Tensor, "batch target"],
) -> float:
    """Take one step down the mean cross entropy, and return that loss.

    A row of `target` is BOS, the German, EOS, and then PAD. The model is given each token and is scored on the next
    one. Padding does not count.
    """
    raise NotImplementedError


def build() -> tuple[nn.Module, Tokenizer]:
    return load(TRAINED, Translator)


def main() -> None:
    if TRAINED.exists():
        raise SystemExit(f"{TRAINED.name} is already there. Delete it to train again.")
    pairs = [pair for pair in read_pairs(HERE / "deu.txt") if len(pair[0].split()) <= MOST_WORDS]
    train, test = split(pairs, share=0.01, seed=0)
    tokenizer = Tokenizer.train([text for pair in train[::4] for text in pair], vocab_size=2000)
    config = Config(vocab_size=len(tokenizer), d_model=64, n_heads=4, d_ff=128, encoder_layers=2, decoder_layers=2)
    model = Translator(config)
    optimiser = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, max_lr=5e-3, total_steps=STEPS, pct_start=0.1)
    for step in range(1, STEPS + 1):
        sides = zip(*random.choices(train, k=BATCH), strict=True)
        loss = train_step(model, optimiser, *(pad_batch(list(map(tokenizer.encode, side))) for side in sides))
        schedule.step()
        if step % 100 == 0:
            print(f"Step {step} of {STEPS}: loss {loss:.2f}", flush=True)
    save(TRAINED, model.eval(), config, tokenizer)
    for english, _ in test[-5:]:
        source, written = torch.tensor([tokenizer.encode(english)]), [BOS]
        while written[-1] != EOS and len(written) < 30:
            written.append(int(model(source, torch.tensor([written]))[0, -1].argmax()))
        print(english, "→", tokenizer.decode(written))


if __name__ == "__main__":
    main()

# Questions
# 1. Open your model, and translate "I have seen the dog." Which row of cross attention looks at "seen": that of
#    "gesehen", or the one before it? Why?
# 2. Switch heads off, one at a time. Is the head with the neatest picture also the one whose loss hurts most?
# 3. Take the positions out, and train again. Which sentences suffer?
