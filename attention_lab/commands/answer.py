"""`translate` and `classify`."""

import io
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.loading import load

DEFAULT_MODELS = {"translate": "translator", "classify": "classifier"}
TASKS = {"translate": ("translator", "text"), "classify": ("classifier", "picture")}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", help=say("cli.text"))


def run(arguments: Namespace) -> int:
    """One line out for each line in. A line that is refused leaves an empty one, so the rest stay in step."""
    command, words = arguments.command, arguments.text
    name = arguments.model or DEFAULT_MODELS[command]
    model = load(name, arguments.device)
    if model.task not in TASKS[command]:
        raise InputError(say(f"cli.cannot_{command}", name=name))
    # UTF-8 out, as it is in: a pipe's default encoding may have no way to write the translation.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    status = 0
    for number, text in enumerate([" ".join(words)] if words else _input_lines(), start=1):
        where = "attention-lab:" if words else f"attention-lab: line {number}:"
        output, remarks = "", []
        try:
            if words or text.strip():
                answer = model.run(text)
                output, remarks = " ".join(answer.output.split()), list(answer.notices.values())
        except InputError as error:
            remarks, status = [str(error)], 2
        if output or not words:
            print(output, flush=True)
        for remark in remarks:
            print(where, remark, file=sys.stderr)
    return status


def _input_lines() -> Iterable[str]:
    """Only a line feed ends a line, as for `wc -l`: a stray carriage return must not add a line of output."""
    return open(sys.stdin.fileno(), encoding="utf-8-sig", errors="surrogateescape", newline="\n", closefd=False)
