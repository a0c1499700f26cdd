"""Exercise 7: an English-German translator from the student's own parts."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch import Tensor, nn

from attention_lab.model import BOS, EOS, PAD

from ..answers import Answer
from ..comparing.results import call
from ..comparing.versions import Reference, Version, close
from ..report import Mistake
from ..source.sizes import CONFIG
from .assembly import check_assembly, check_training, examples, load_trained
from .data import check_split, compare_rows

FILE, LONGEST = "my-translator.safetensors", 20
SOURCE = torch.tensor([[BOS, 5, 6, 7, 8, 9, EOS], [BOS, 10, 11, EOS, PAD, PAD, PAD]])
TARGET = torch.tensor([[BOS, 12, EOS, PAD, PAD], [BOS, 13, 14, 15, EOS]])


def check_reading(answer: Answer) -> None:
    def pairs(extra: list[str], version: Version) -> list[list[str]]:
        rows = []
        for english, german in examples()["pairs"]:
            english = english.replace('"', "") if version.has("quotes_lost") else english
            german = german.encode().decode("cp1252", "replace") if version.has("wrong_encoding") else german
            wrong = {
                "attribution_kept": [english, german, *extra],
                "attribution_kept:joined": [english, "\t".join([german, *extra])],
                "languages_swapped": [german, english],
            }
            *cells, last = version.pick([english, german], wrong)
            rows.append([*cells, last + "\n" if version.has("line_end_kept") else last])
        return rows

    with TemporaryDirectory() as folder:
        path = Path(folder) / "deu.txt"
        for extra, end in (([examples()["attribution"]], "\n"), ([], "\n"), ([], "\n\n")):
            path.write_text("".join("\t".join([*pair, *extra]) + end for pair in examples()["pairs"]), "utf-8")
            compare_rows(answer.definition(path), Reference(pairs, extra))


def check_pair_split(answer: Answer) -> None:
    """As in Tatoeba, the forms of one sentence are not always neighbours."""
    pairs = []
    for number in range(100, 700):
        pairs += [(f"Take bus {number}.", f"{verb} Bus {number}.") for verb in ("Nimm", "Nehmt")[: 1 + number % 2]]
        if number % 5 == 0 and number > 110:
            pairs.append((f"Take bus {number - 7}!", f"Nimm Bus {number - 7}!"))
        if number % 7 == 0:
            pairs.append((f"Take Bus {number}.", f"Nehmen Sie Bus {number}."))
    check_split(answer.definition, pairs, "leak_english")


def check_model(answer: Answer) -> None:
    model = check_assembly(answer, CONFIG, SOURCE, TARGET, shape=(*TARGET.shape, CONFIG.vocab_size))
    if not close(call(model, SOURCE, TARGET)[:, :2], call(model, SOURCE, TARGET[:, :2]), 1e-4):
        raise Mistake("no_causal")
    repeated = call(model, SOURCE, torch.full_like(TARGET, 7))
    if close(repeated[:, 0], repeated[:, -1], 1e-4):
        raise Mistake("no_positions")


class _Practice(nn.Module):
    """A stand-in for a translator, so that a training step can be checked before the model is right."""

    def __init__(self) -> None:
        super().__init__()
        self.config, self.table = CONFIG, nn.Parameter(torch.randn(CONFIG.vocab_size, CONFIG.vocab_size))

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        return self.table[target] + self.table[source].mean(1, keepdim=True)


def check_step(answer: Answer) -> None:
    def loss(model: nn.Module, version: Version) -> tuple[Tensor, Tensor, int]:
        before, after = TARGET[:, :-1], TARGET[:, 1:]
        unshifted = {"target_not_shifted": (TARGET, TARGET), "target_not_shifted:cut": (before, before)}
        given, right = version.pick((before, after), unshifted | {"target_shifted_back": (after, before)})
        return model(SOURCE, given).flatten(0, 1), right.flatten(), version.pick(PAD, {"padding_counted": -100})

    check_training(answer, _Practice(), (SOURCE, TARGET), loss)


def check_trained(answer: Answer) -> None:
    """The bar is low: half of some easy sentences must get a German word that belongs in them."""
    (model, tokenizer), expected, missed = load_trained(answer, FILE), examples()["translations"], []
    for english, words in expected.items():
        source, written = torch.tensor([tokenizer.encode(english)]), [BOS]
        while len(written) < LONGEST and written[-1] != EOS:
            written.append(int(model(source, torch.tensor([written]))[0, -1].argmax()))
        if set(re.findall(r"\w+", (german := tokenizer.decode(written)).casefold())).isdisjoint(words):
            missed.append(f"{english} → {german[:80]}")
    if 2 * len(missed) > len(expected):
        raise Mistake("translator_weak", missed="\n".join(missed))
