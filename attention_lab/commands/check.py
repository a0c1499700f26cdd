"""`check`: what is right and wrong in a student's exercise files."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from attention_lab.homework.messages import message
from attention_lab.model import InputError

from . import train
from .printing import print_any_character


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help=message("cli.files"))
    parser.add_argument("--copy-to", type=Path, metavar="FOLDER", help=message("cli.copy_to"))


def run(arguments: Namespace) -> int:
    # Imported late, so that the other commands start without the checker.
    from attention_lab.homework.checker import check_file
    from attention_lab.homework.stubs import copy_stubs

    if bool(arguments.files) == bool(arguments.copy_to):
        raise InputError(message("cli.one_job"))
    print_any_character()
    if arguments.copy_to:
        print(*copy_stubs(arguments.copy_to), sep="\n")
        return 0
    passed = True
    for path in arguments.files:
        report = check_file(path, train.add_arguments)
        print(report)
        passed &= report.passed
    return 0 if passed else 1
