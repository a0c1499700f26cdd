"""Rebuilds and scores the bundled models: python -m attention_lab.training.bundled --help"""

import argparse
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import torch

from attention_lab.analysis.glosses import WORD_LIST
from attention_lab.locales import say
from attention_lab.model import InputError, pick_device
from attention_lab.runners.loading import load
from attention_lab.training.folder import CONFIG, STATE, finish_save
from attention_lab.training.loop import StepReport
from attention_lab.writing import check_writable

from .corpora import Corpora
from .painter.judge import painter_scores
from .painter.recipe import train_painter
from .recipes import list_words, train_classifier, train_translator, train_translator_2
from .scoring import model_scores, teacher_scores
from .word_list import write_word_list

TRAINERS: dict[str, Callable[[Corpora, torch.device], Iterator[StepReport]]] = {
    "translator": train_translator,
    "translator-2": train_translator_2,
    "classifier": train_classifier,
    "painter": lambda corpora, device: train_painter(corpora.runs, device),
}
WITHOUT_DATA = ("painter", "score-painter")


def _do(job: str, corpora: Corpora, device: torch.device, overwrite: bool) -> None:
    if job in TRAINERS:
        finish_save(folder := corpora.runs / job)
        if (folder / CONFIG).exists() and not (folder / STATE).exists():
            raise InputError(say("train.not_a_run", folder=folder))
        for progress in TRAINERS[job](corpora, device):
            if progress.step % 10 == 0:
                speed = f"{progress.tokens_a_second:,.0f} tokens/s"
                print(f"step {progress.step}: loss {progress.loss:.3f}, {speed}", flush=True)
    elif job == "score-painter":
        print(*painter_scores(load(corpora.runs / "painter", str(device))), sep="\n")
    elif job == "glosses":
        corpora.runs.mkdir(parents=True, exist_ok=True)
        check_writable(corpora.runs / WORD_LIST.name, overwrite)
        write_word_list(corpora.runs / WORD_LIST.name, list_words(corpora))
    else:
        for line in model_scores(corpora, device) if job == "score" else teacher_scores(corpora):
            print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild or score the bundled models. See docs/bundled-models.md.")
    parser.add_argument("job", choices=[*TRAINERS, "glosses", "score", "score-painter", "score-teachers"])
    parser.add_argument("data", type=Path, nargs="?", help="the folder of corpora; the painter needs none")
    parser.add_argument("runs", type=Path, help="the folder that holds a folder for each model")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--overwrite", action="store_true", help="for glosses: replace the word list if it exists")
    arguments = parser.parse_args()
    if not arguments.data and arguments.job not in WITHOUT_DATA:
        parser.error(f"{arguments.job} needs two folders: data and runs")
    # The loop then gives each core a batch of its own.
    torch.set_num_threads(1)
    try:
        corpora = Corpora(arguments.data or Path(), arguments.runs)
        _do(arguments.job, corpora, pick_device(arguments.device), arguments.overwrite)
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
