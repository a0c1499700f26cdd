"""Exercise 8: fine-tune BERT on film reviews (Devlin et al. 2019, https://arxiv.org/abs/1810.04805).

BERT is an encoder that has already learned English by filling in hidden words. Fine-tuning puts a small
classifier on its first token, and nudges all the weights. It needs `pip install transformers`.

1. Download the Large Movie Review Dataset (Maas et al. 2011) from https://ai.stanford.edu/~amaas/data/sentiment/
   and unpack it beside this file, so that aclImdb/train and aclImdb/test are here.
2. Write `read_reviews`, `split` and `train_command`. Then `python ex8_film_reviews.py` writes train.tsv, valid.tsv
   and test.tsv into the folder reviews. With no GPU, set MOST_REVIEWS to about 2000 first.
3. Run your command in this folder. Choose settings by valid.tsv, and use the test set once, at the end:

       attention-lab evaluate --model my-bert reviews/test.tsv

4. Write `first_token_weights` and `word_effects`, and run this file again to see them on your model.

The checker brings its own data and a small practice model, so only its last part has to wait for your training.

    attention-lab check ex8_film_reviews.py
"""

import random
from pathlib import Path

import attention_lab as lab
from attention_lab.runners.base import BaseRunner

HERE = Path(__file__).parent
MOST_REVIEWS = 25_000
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


def train_command() -> str:
    """The command, as you would type it, that fine-tunes google-bert/bert-base-uncased into the folder my-bert.

    It trains a classifier on reviews/train.tsv, and validates on reviews/valid.tsv. Read `attention-lab train --help`.
    Keep the rate small, and the epochs few. Reviews are long, so `--max-length` trades accuracy for time.
    """
    raise NotImplementedError


def first_token_weights(model: BaseRunner, text: str) -> list[tuple[str, float]]:
    """For each token, special ones too: (the token, the weight that the first token's query gives it).

    Take the last layer, and average over its heads. `model.run(text).attention["encoder"]` has `weights`
    [layer, head, query, key] and `key_tokens`.
    """
    raise NotImplementedError


def word_effects(model: BaseRunner, text: str) -> list[tuple[str, float]]:
    """For each word of `text.split()`: (the word, P(positive) without it, minus P(positive) of the whole text).

    Delete one word at a time, and join the others with spaces. `model.run(text).probabilities` is a dict by label.
    """
    raise NotImplementedError


def main() -> None:
    if not (HERE / "my-bert").exists():
        train, valid = split(read_reviews(HERE / "aclImdb" / "train"), share=0.05, seed=0)
        # A few reviews are in both halves of the download.
        seen = {text for text, _ in train + valid}
        test = [(text, label) for text, label in read_reviews(HERE / "aclImdb" / "test") if text not in seen]
        (HERE / "reviews").mkdir(exist_ok=True)
        for name, reviews in {"train.tsv": train, "valid.tsv": valid, "test.tsv": test}.items():
            kept = random.Random(0).sample(sorted(reviews), min(len(reviews), MOST_REVIEWS))
            lines = "".join(f"{text}\t{label}\n" for text, label in kept)
            (HERE / "reviews" / name).write_text(lines, encoding="utf-8")
            print(f"reviews/{name}: {len(kept)} reviews")
        print(f"Now run:\n{train_command()}")
        return
    model = lab.load(HERE / "my-bert")
    text = "The film was not good, although the music was lovely."
    print(model.run(text).probabilities)
    print("Weights:", [(token, round(float(weight), 2)) for token, weight in first_token_weights(model, text)])
    print("Effects:", [(word, round(effect, 2)) for word, effect in word_effects(model, text)])


if __name__ == "__main__":
    main()

# Questions
# 1. Is the word with the most weight also the word whose deletion matters most? Try ten sentences of your own.
# 2. Train with `--preset tiny` instead of `--from`, on the same reviews. How much was BERT's pre-training worth?
