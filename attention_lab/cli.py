"""The `attention-lab` command."""

import argparse
import io
import sys
import tempfile
from collections.abc import Sequence

from attention_lab.commands import answer, check, diagnose, evaluate, export, serve, train
from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.shells import expanded

COMMANDS = {
    "translate": answer,
    "classify": answer,
    "train": train,
    "evaluate": evaluate,
    "export": export,
    "check": check,
    "diagnose": diagnose,
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv, argparse.Namespace(device="auto", model=None))
    for name in {"files", "valid"} & set(vars(arguments)):
        setattr(arguments, name, expanded(getattr(arguments, name)))
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows a log file has only the local code page's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(COMMANDS.get(arguments.command, serve).run(arguments))
    except InputError as error:
        message = str(error)
    except BrokenPipeError:
        sys.stdout = sys.stderr
        return 0
    except KeyboardInterrupt:
        return 130
    except FileNotFoundError:
        # PyTorch, Gradio and the marker each ask for a temporary folder in places of their own.
        if _has_temporary_folder():
            raise
        message = say("error.no_temporary_folder")
    # Only out here is the error gone, and with it any progress bar that it cut short.
    print(f"attention-lab: {message}", file=sys.stderr)
    return 2


def _has_temporary_folder() -> bool:
    try:
        return bool(tempfile.gettempdir())
    except FileNotFoundError:
        return False


def _parser() -> argparse.ArgumentParser:
    # With no default, a flag given before the subcommand is not overwritten by the subcommand's own.
    shared = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    shared.add_argument("--device", help=say("cli.device"))
    shared.add_argument("--model", help=say("cli.model"))
    parser = argparse.ArgumentParser(prog="attention-lab", description=say("cli.about"), parents=[shared])
    serve.add_arguments(parser)
    commands = parser.add_subparsers(dest="command")
    for name, module in COMMANDS.items():
        about = say(f"cli.{name}")
        module.add_arguments(commands.add_parser(name, parents=[shared], help=about, description=about))
    return parser
