"""`train`: a translator or a classifier from the user's files."""

import signal
import sys
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from pathlib import Path

import torch

from attention_lab.locales import say
from attention_lab.progress import progress_bar
from attention_lab.runners.loading import BUNDLED_MODELS
from attention_lab.shells import program, quoted
from attention_lab.training.data.batches import BATCHES_A_STEP
from attention_lab.training.folder import claimed
from attention_lab.training.job import Job
from attention_lab.training.settings import PRESETS, Settings, flag

from .data_options import add_data_arguments, layout_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", choices=["translator", "classifier"], help=say("cli.task"))
    add_data_arguments(parser)
    parser.add_argument("--out", required=True, type=Path, metavar="FOLDER", help=say("cli.out"))
    parser.add_argument("--valid", nargs="+", type=Path, default=(), metavar="FILE", help=say("cli.valid"))
    again = parser.add_mutually_exclusive_group()
    again.add_argument("--resume", action="store_const", dest="again", const="resume", help=say("cli.resume"))
    again.add_argument("--overwrite", action="store_const", dest="again", const="overwrite", help=say("cli.overwrite"))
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
            group.add_argument(flag(name), type=kind, metavar="N", help=say(f"cli.{name}"))
    recipe.add_argument("--optimiser", "--optimizer", choices=["muon", "adamw"], help=say("cli.optimiser"))
    recipe.add_argument("--precision", choices=["auto", "float32", "bfloat16"], help=say("cli.precision"))
    recipe.add_argument("--save-every", type=int, metavar="N", help=say("cli.save_every"))


def run(arguments: Namespace) -> int:
    given = {each.name: getattr(arguments, each.name) for each in fields(Settings)}
    given["start"] = arguments.start or arguments.model
    settings = Settings(**{name: value for name, value in given.items() if value is not None})
    out, layout = arguments.out, layout_of(arguments)
    with claimed(out):
        job = Job(settings, arguments.files, out, arguments.valid, layout, arguments.device, arguments.again)
        print(*job.notes, sep="\n", flush=True)
        step = _train_with_bar(job)
        if step < job.recipe.steps:
            key = "train.stopped_unsaved" if job.would_replace else "train.stopped"
            print(say(key, folder=out, step=step, steps=job.recipe.steps), file=sys.stderr)
            return 130
        # A bare "translator" would open the bundled model.
        folder = f"./{out}" if str(out) in BUNDLED_MODELS else str(out)
        print(*job.report(), say("train.done", program=program(), folder=quoted(folder)), sep="\n")
    return 0


def _train_with_bar(job: Job) -> int:
    """Train until the run ends or is stopped, and return its last step."""
    if job.learner.side_by_side:
        # The loop then gives each of a step's batches its own cores.
        torch.set_num_threads(max(1, torch.get_num_threads() // BATCHES_A_STEP))
    step, bar = job.recipe.steps, None
    with _polite_stop() as stopped, ExitStack() as bars:
        for step, loss, speed, _ in job.train(stopped):
            bar = bar or bars.enter_context(
                progress_bar(initial=step - 1, total=job.recipe.steps, bar_format=say("train.bar"))
            )
            bar.set_postfix_str(say("train.progress", loss=loss, speed=speed), refresh=False)
            bar.update()
    return step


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
