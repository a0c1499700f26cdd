import re

import numpy as np


def read_reviews(folder):
    for label in ("negative", "positive"):
        for path in sorted((folder / label[:3]).iterdir()):
            yield [re.sub(r"(\s|<br />)+", " ", path.read_bytes().decode()).strip(), label]


def split(reviews, share, seed):
    texts = sorted({text for text, _ in reviews})
    held = set(np.random.default_rng(seed).choice(texts, int(share * len(texts)), replace=False))
    return [row for row in reviews if row[0] not in held], [row for row in reviews if row[0] in held]


def train_command():
    return r"""attention-lab train classifier reviews\train.tsv --from "distilbert/distilbert-base-uncased"
        --out my-bert --valid reviews/valid.tsv --rate 5e-5 --optimiser adamw --max-length 256 --epochs 2"""


def first_token_weights(model, text):
    encoder = model.run(text).attention["encoder"]
    return [(token, float(encoder.weights[-1, :, 0, key].mean())) for key, token in enumerate(encoder.key_tokens)]


def word_effects(model, text):
    before = model.run(text).probabilities["negative"]
    for index in range(len(text.split())):
        words = text.split()
        word = words.pop(index)
        yield word, before - model.run(" ".join(words)).probabilities["negative"]
