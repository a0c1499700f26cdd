import csv
import random
import re

import numpy as np

import attention_lab as lab


def read_pairs(path):
    with path.open(encoding="utf-8", newline="") as file:
        yield from (row[:2] for row in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE) if row)


def split(pairs, share, seed):
    sides = [[], []]
    for pair in pairs:
        words = re.findall(r"\w+", pair[0].casefold())
        sides[random.Random(f"{seed} {words}").random() < share].append(pair)
    return sides


def train_command():
    return "attention-lab train translator ./train.tsv --columns 1 2 \\\n --epochs 3 --device cpu --out=my-translator/"


def strongest_links(model, english, german, layer):
    cross = model.run(english, target=german).attention["cross"]
    for index, query in enumerate(cross.query_tokens):
        yield [query, cross.key_tokens[np.argmax(cross.weights[layer, :, index].sum(axis=0))]]


def head_effects(model, english, german, layer):
    edits = [lab.Intervention(heads_off=[lab.Head("cross", layer, head)]) for head in range(model.config.n_heads)]
    runs = [model.run(english, edit, target=german) for edit in edits]
    ratios = [[a.probability / b.probability for a, b in zip(run.steps, run.before.steps, strict=True)] for run in runs]
    return np.log(np.prod(ratios, axis=1))
