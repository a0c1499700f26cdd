"""Exercise 8: a classifier of film reviews from the student's own encoder."""

from dataclasses import replace
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import torch
from torch import Tensor, nn

from ..answers import Answer
from ..comparing.versions import Reference, Version
from ..report import Mistake
from ..source.sizes import CONFIG
from .assembly import check_assembly, check_training, examples, load_trained
from .data import as_pairs, check_split, compare_rows
from .translator import SOURCE

FILE, LABELS = "my-reviewer.safetensors", ("negative", "positive")
LEAST_GAP = 0.1
"""In P(positive), between the good reviews and the bad. An untrained model can get their labels right by luck."""


def check_reading(answer: Answer) -> None:
    files = examples()["review_files"]

    def reviews(version: Version) -> list[list[str]]:
        negative, positive = version.pick(LABELS, {"labels_swapped": LABELS[::-1], "labels_short": ("neg", "pos")})
        unlabelled = version.pick("", {f"unsup_kept:{label}": label for label in LABELS})
        rows = []
        for name, text in files.items():
            text = text.replace("<br />", version.pick(" ", {"breaks_kept": "<br />", "breaks_glue": ""}))
            if label := {"neg": negative, "pos": positive, "unsup": unlabelled}[name.split("/")[0]]:
                rows.append([text if version.has("spaces_kept") else " ".join(text.split()), label])
        return sorted(rows)

    with TemporaryDirectory() as folder:
        for name, text in files.items():
            (Path(folder) / name).parent.mkdir(exist_ok=True)
            (Path(folder) / name).write_text(text, encoding="utf-8")
        compare_rows(sorted(as_pairs(answer.definition(Path(folder)))), Reference(reviews))


def check_review_split(answer: Answer) -> None:
    reviews = [(f"Film {100 + number % 400} is {label}.", label) for label in LABELS for number in range(460)]
    check_split(answer.definition, reviews, "leak_review")


def check_model(answer: Answer) -> None:
    check_assembly(answer, replace(CONFIG, decoder_layers=0, labels=LABELS), SOURCE, shape=(len(SOURCE), len(LABELS)))


def check_step(answer: Answer) -> None:
    labels = torch.tensor([1, 0])

    def loss(model: nn.Module, _: Version) -> tuple[Tensor, Tensor, int]:
        return model(SOURCE), labels, -100

    check_training(answer, nn.EmbeddingBag(CONFIG.vocab_size, len(LABELS)), (SOURCE, labels), loss)


def check_trained(answer: Answer) -> None:
    """The reviews are plain ones, and one miss is allowed."""
    (model, tokenizer), expected = load_trained(answer, FILE), examples()["reviews"]
    positive = {text: float(model(torch.tensor([tokenizer.encode(text)])).softmax(-1)[0, 1]) for text in expected}
    said = {text: LABELS[probability > 0.5] for text, probability in positive.items()}
    missed = [f"{text} → {said[text]}" for text in expected if said[text] != expected[text]]
    bad, good = (mean(positive[text] for text in expected if expected[text] == label) for label in LABELS)
    if len(missed) >= len(expected) - 1 and bad - good >= LEAST_GAP:
        raise Mistake("trained_backwards")
    if len(missed) > 1:
        raise Mistake("classifier_weak", missed="\n".join(missed))
    if good - bad < LEAST_GAP:
        raise Mistake("classifier_guesses", good=good, bad=bad)
