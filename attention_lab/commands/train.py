"""`train`: a translator or a classifier from the user's files."""

import signal
import sys
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import fields
from pathlib import Path

import torch

from attention_lab.locales import say
from attention_lab.progress import progress_bar, showing_stages
from attention_lab.runners.loading import BUNDLED_MODELS
from attention_lab.shells import program, quoted
from attention_lab.training.job import Job
from attention_lab.training.settings import PRESETS, Settings

from .data_options import add_data_arguments, layout_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", choices=["translator", "classifier"], help=say("cli.task"))
    add_data_arguments(parser)
    parser.add_argument("--out", required=True, type=Path, metavar="FOLDER", help=say("cli.out"))
    parser.add_argument("--valid", nargs="+", type=Path, default=(), metavar="FILE", help=say("cli.valid"))
    again = parser.add_mutually_exclusive_group()
    again.add_argument("--resume", action="store_true", help=say("cli.resume"))
    again.add_argument("--overwrite", action="store_true", help=say("cli.overwrite"))
    model = parser.add_argument_group(say("cli.the_model"))
    model.add_argument("--preset", choices=PRESETS, help=say("cli.preset"))
    model.add_argument("--from", dest="start", metavar="MODEL", help=say("cli.start"))
    model.add_argument("--languages", nargs="+", metavar="CODE", help=say("cli.languages"))
    recipe = parser.add_argument_group(say("cli.the_recipe"))
    length = recipe.add_mutually_exclusive_group()
    numbers = {
        model: {"vocab_size": int, "max_length": int, "dropout": float},
        length: {"steps": int, "epochs": float},
        recipe: {"batch_tokens": int, "rate": float, "warm_up": int, "label_smoothing": float, "seed": int},
    }
    for group, kinds in numbers.items():
        for name, kind in kinds.items():
            group.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=say(f"cli.{name}"))
    recipe.add_argument("--optimiser", "--optimizer", choices=["muon", "adamw"], help=say("cli.optimiser"))
    recipe.add_argument("--precision", choices=["auto", "float32", "bfloat16"], help=say("cli.precision"))
    recipe.add_argument("--save-every", type=int, metavar="N", help=say("cli.save_every"))


def run(arguments: Namespace) -> int:
    given = {each.name: getattr(arguments, each.name) for each in fields(Settings)}
    given["start"] = arguments.start or arguments.model
    settings = Settings(**{name: value for name, value in given.items() if value is not None})
    with showing_stages():
        job = Job(settings, arguments.files, arguments.out, arguments.valid, layout_of(arguments), arguments.device)
        job.claim_folder(arguments.resume, arguments.overwrite)
    print(*job.notes, sep="\n", flush=True)
    if not job.learner.drops_out:
        # The loop then gives each core a batch of its own.
        torch.set_num_threads(1)
    step, bar = job.recipe.steps, None
    # Whoever stops a run just after --overwrite has changed their mind, so that stop saves nothing.
    with _polite_stop() as stopped, closing(job.train(lambda: stopped() and not job.would_replace)) as steps:
        try:
            for progress in steps:
                step = progress.step
                bar = bar or progress_bar(initial=step - 1, total=job.recipe.steps, bar_format=say("train.bar"))
                bar.set_postfix_str(say("train.progress", loss=progress.loss, speed=progress.tokens_a_second), False)
                bar.update()
                if stopped() and job.would_replace:
                    break
        finally:
            if bar:
                bar.close()
    if job.would_replace:
        print(say("train.stopped_unsaved", folder=job.folder), file=sys.stderr)
        return 130
    if step < job.recipe.steps:
        print(say("train.stopped", step=step, steps=job.recipe.steps), file=sys.stderr)
        return 130
    # A bare "translator" would open the bundled model.
    folder = f"./{arguments.out}" if str(arguments.out) in BUNDLED_MODELS else str(arguments.out)
    print(job.report(), say("train.done", program=program(), folder=quoted(folder)), sep="\n")
    return 0


@contextmanager
def _polite_stop() -> Iterator[Callable[[], bool]]:
    """The first Ctrl-C or SIGTERM lets the step finish and be saved. A second one stops at once."""
    asked = threading.Event()

    def ask(*_: object) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    before = {number: signal.signal(number, ask) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield asked.is_set
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
