"""The `attention-lab` command."""

import argparse
import io
import sys
from collections.abc import Iterable, Sequence

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.loading import load

DEFAULT_MODELS = {"translate": "translator", "classify": "classifier"}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    device, model = getattr(arguments, "device", "auto"), getattr(arguments, "model", None)
    try:
        if arguments.command:
            return _answer(arguments.command, model or DEFAULT_MODELS[arguments.command], device, arguments.text)
        # Importing Gradio takes seconds, and only the page needs it.
        from attention_lab.ui.server import serve

        serve(arguments.host, arguments.port, device, model)
    except InputError as error:
        print(f"attention-lab: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        sys.stdout = sys.stderr
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    # With no default, a flag given before the subcommand is not overwritten by the subcommand's own.
    shared = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    shared.add_argument("--device", help=say("cli.device"))
    shared.add_argument("--model", help=say("cli.model"))
    parser = argparse.ArgumentParser(prog="attention-lab", description=say("cli.about"), parents=[shared])
    parser.add_argument("--host", default="127.0.0.1", help=say("cli.host"))
    parser.add_argument("--port", type=int, help=say("cli.port"))
    commands = parser.add_subparsers(dest="command")
    for name in DEFAULT_MODELS:
        command = commands.add_parser(name, parents=[shared], help=say(f"cli.{name}"), description=say(f"cli.{name}"))
        command.add_argument("text", nargs="*", help=say("cli.text"))
    return parser


def _answer(command: str, name: str, device: str, words: list[str]) -> int:
    """One line out for each line in. A line that is refused leaves an empty one, so the rest stay in step."""
    model = load(name, device)
    if model.translates != (command == "translate"):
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
                run = model.run(text)
                output, remarks = " ".join(run.output.split()), list(run.notices.values())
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
