"""Rebuilds and scores the bundled models: python -m attention_lab.training.bundled --help"""

import argparse
import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import torch

from attention_lab.model import (
    Classifier,
    Config,
    InputError,
    Tokenizer,
    Translator,
    load_checkpoint,
    pick_device,
    write_atomically,
)

from .augment import as_typed, typed_pairs
from .batches import Example
from .corpus import Pair, read_pairs
from .evaluation import accuracy, translation_scores
from .loop import STATE, Progress, Recipe, train
from .replay import record_frame
from .teacher import positive_shares, sentences_to_label

TRANSLATOR = Recipe(steps=2600, save_every=50)
CLASSIFIER = Recipe(steps=750, peak_rate=1.2e-3, warm_up=30, decay_share=0.9, label_smoothing=0.05, save_every=50)
LABELS = ("negative", "positive")
PROBES = [
    ("I have seen the dog.", "Ich habe den Hund gesehen."),
    ("The cat chased the dog.", "Die Katze jagte den Hund."),
    ("She said that she would come tomorrow.", "Sie sagte, dass sie morgen kommen würde."),
]
FRAMES = (25, 50, 100, 150, 200, 300, 400, 600, 800, 1200, 1600, 2000)


def _corpus(data: Path, name: str) -> list[Pair]:
    return read_pairs(data / f"{name}.tsv.gz")


def train_translator(data: Path, runs: Path, device: torch.device, recipe: Recipe = TRANSLATOR) -> Iterator[Progress]:
    folder = runs / "translator"
    folder.mkdir(parents=True, exist_ok=True)
    everyday, captions = _corpus(data, "tatoeba.train"), _corpus(data, "multi30k.train")
    if (folder / "tokenizer.model").exists():
        tokenizer = Tokenizer((folder / "tokenizer.model").read_bytes())
    else:
        # The classifier shares this vocabulary, so reviews get a say in it.
        reviews = [text for text, _ in _corpus(data, "sst2.train")]
        tokenizer = Tokenizer.train([*(text for pair in everyday + captions for text in pair), *reviews * 3], 8000)
    torch.manual_seed(recipe.seed)
    model = Translator(Config(vocab_size=len(tokenizer), languages=("en", "de"))).to(device)

    def epoch(rng: random.Random) -> list[Example]:
        # Captions are long and much alike, so each pass takes two thirds of them.
        typed = typed_pairs([*everyday, *rng.sample(captions, len(captions) * 2 // 3)], rng)
        examples = [Example(tokenizer.encode(source), tokenizer.encode(target)) for source, target in typed]
        return [each for each in examples if max(len(each.source), len(each.target)) <= model.config.max_length]

    if not (folder / STATE).exists():
        record_frame(folder, 0, model, tokenizer, PROBES)
    for progress in train(model, tokenizer, epoch, recipe, folder):
        if progress.step in (*FRAMES, recipe.steps):
            record_frame(folder, progress.step, model, tokenizer, PROBES)
        yield progress


def teacher_labels(data: Path, runs: Path) -> list[tuple[str, float]]:
    """Sentences with the chance that each is positive. They are kept in `runs`, because labelling is slow."""
    path = runs / "teacher-labels.tsv"
    if not path.exists():
        reviews, everyday = ([text for text, _ in _corpus(data, name)] for name in ("imdb.train", "tatoeba.train"))
        sentences = sentences_to_label(reviews, everyday)
        rows = zip(sentences, positive_shares(sentences), strict=True)
        write_atomically(path, "".join(f"{text}\t{share:.4f}\n" for text, share in rows if '""' not in text).encode())
    return [(text, float(share)) for text, share in read_pairs(path)]


def train_classifier(data: Path, runs: Path, device: torch.device, recipe: Recipe = CLASSIFIER) -> Iterator[Progress]:
    translator, tokenizer = load_checkpoint(runs / "translator", device)
    torch.manual_seed(recipe.seed)
    model = Classifier(replace(translator.config, decoder_layers=0, labels=LABELS, languages=("en",))).to(device)
    model.embedding, model.encoder = translator.embedding, translator.encoder
    phrases = _corpus(data, "sst2.phrases")
    if unknown := {label for _, label in phrases} - set(LABELS):
        raise InputError(f"sst2.phrases has the label {min(unknown)!r}; it may have only {' and '.join(LABELS)}.")
    labelled = [(text, float(LABELS.index(label))) for text, label in phrases]
    labelled += teacher_labels(data, runs)

    def epoch(rng: random.Random) -> list[Example]:
        examples = [Example(tokenizer.encode(as_typed(text, rng)), probabilities=(1 - p, p)) for text, p in labelled]
        return [each for each in examples if len(each.source) <= model.config.max_length]

    return train(model, tokenizer, epoch, recipe, runs / "classifier")


def scores(data: Path, runs: Path, device: torch.device) -> Iterator[str]:
    """The figures of the model cards."""
    translator, tokenizer = load_checkpoint(runs / "translator", device)
    assert isinstance(translator, Translator)
    tests = {name: _corpus(data, name) for name in ("tatoeba.test", "multi30k.test")}
    tests["tatoeba.test, lower case, no full stop"] = [
        (s.lower().removesuffix("."), t) for s, t in tests["tatoeba.test"]
    ]
    for name, pairs in tests.items():
        found = translation_scores(translator, tokenizer, pairs)
        yield f"{name}: " + ", ".join(f"{metric} {score:.1f}" for metric, score in found.items())
    classifier, tokenizer = load_checkpoint(runs / "classifier", device)
    assert isinstance(classifier, Classifier)
    yield f"sst2.valid: accuracy {accuracy(classifier, tokenizer, _corpus(data, 'sst2.valid')):.1f}%"


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild or score the bundled models. See docs/training.md.")
    parser.add_argument("job", choices=["translator", "classifier", "score"])
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("runs", type=Path, help="the folder that holds translator/ and classifier/")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    # The loop then gives each core a batch of its own.
    torch.set_num_threads(1)
    try:
        given = arguments.data, arguments.runs, pick_device(arguments.device)
        if arguments.job == "score":
            print(*scores(*given), sep="\n")
            return
        for progress in {"translator": train_translator, "classifier": train_classifier}[arguments.job](*given):
            if progress.step % 10 == 0:
                print(
                    f"step {progress.step}: loss {progress.loss:.3f}, {progress.tokens_a_second:,.0f} tokens/s",
                    flush=True,
                )
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
