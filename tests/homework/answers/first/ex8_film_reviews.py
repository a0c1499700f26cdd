import random

from ex1_positions import positional_encoding
from ex4_masks import padding_mask
from ex5_encoder import Encoder
from torch import nn


def read_reviews(folder):
    return [
        (" ".join(path.read_text(encoding="utf-8").replace("<br />", " ").split()), label)
        for name, label in {"pos": "positive", "neg": "negative"}.items()
        for path in (folder / name).glob("*.txt")
    ]


def split(reviews, share, seed):
    rows = list(dict(reviews).items())
    random.Random(seed).shuffle(rows)
    count = round(share * len(rows))
    return rows[count:], rows[:count]


class Classifier(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.embedding = nn.Embedding(config.vocab_size, config.d_model)
        self.encoder = Encoder(config)
        self.output = nn.Linear(config.d_model, len(config.labels))

    def forward(self, ids):
        x, mask = self.embedding(ids), padding_mask(ids)
        x = self.encoder(x + positional_encoding(*x.shape[1:]), mask)
        real = mask[:, 0, 0, :, None]
        return self.output((x * real).sum(1) / real.sum(1))


def train_step(model, optimiser, ids, labels):
    loss = nn.functional.cross_entropy(model(ids), labels)
    loss.backward()
    optimiser.step()
    optimiser.zero_grad()
    return loss.item()
