import math
import random

import attention_lab as lab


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


def train_command():
    return "attention-lab train translator train.tsv --out my-translator --preset tiny"


def strongest_links(model, english, german, layer):
    cross = model.run(english, target=german).attention["cross"]
    best = cross.weights[layer].mean(axis=0).argmax(axis=-1)
    return [(query, cross.key_tokens[index]) for query, index in zip(cross.query_tokens, best, strict=True)]


def head_effects(model, english, german, layer):
    def score(heads):
        run = model.run(english, lab.Intervention(heads_off=heads), target=german)
        return sum(math.log(step.probability) for step in run.steps)

    before = score([])
    return [score([lab.Head("cross", layer, head)]) - before for head in range(model.config.n_heads)]
