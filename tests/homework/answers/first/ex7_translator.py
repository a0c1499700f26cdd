import random

from ex1_positions import positional_encoding
from ex4_masks import padding_mask
from ex5_encoder import Encoder
from ex6_decoder import Decoder
from torch import nn

from attention_lab.model import PAD


def read_pairs(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    return [tuple(line.split("\t")[:2]) for line in lines if line]


def key(pair):
    return pair[0].lower().rstrip(".!?")


def split(pairs, share, seed):
    keys = sorted({key(pair) for pair in pairs})
    random.Random(seed).shuffle(keys)
    held = set(keys[: round(share * len(keys))])
    return [pair for pair in pairs if key(pair) not in held], [pair for pair in pairs if key(pair) in held]


class Translator(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.embedding = nn.Embedding(config.vocab_size, config.d_model)
        self.encoder, self.decoder = Encoder(config), Decoder(config)
        self.output = nn.Linear(config.d_model, config.vocab_size)

    def embed(self, ids):
        x = self.embedding(ids)
        return x + positional_encoding(*x.shape[1:])

    def forward(self, source, target):
        mask = padding_mask(source)
        memory = self.encoder(self.embed(source), mask)
        return self.output(self.decoder(self.embed(target), memory, mask))


def train_step(model, optimiser, source, target):
    optimiser.zero_grad()
    logits = model(source, target[:, :-1])
    loss = nn.functional.cross_entropy(logits.flatten(0, 1), target[:, 1:].flatten(), ignore_index=PAD)
    loss.backward()
    optimiser.step()
    return loss.item()
