"""`check`: what is right and wrong in a student's exercises, or in a whole class's."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from attention_lab.locales import ENGLISH, languages, say, speaking
from attention_lab.model import InputError

MOST_SECONDS = 86_400


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help=say("cli.check_files"))
    parser.add_argument("--copy-to", type=Path, metavar="FOLDER", help=say("cli.check_copy_to"))
    parser.add_argument("--marks", "--csv", type=Path, metavar="FILE", help=say("cli.check_marks"))
    parser.add_argument("--overwrite", action="store_true", help=say("cli.check_overwrite"))
    parser.add_argument("--time-limit", type=float, default=60, metavar="SECONDS", help=say("cli.check_time_limit"))
    parser.add_argument("--memory-limit", type=float, default=2, metavar="GB", help=say("cli.check_memory_limit"))
    parser.add_argument("--language", choices=languages(), default=ENGLISH, help=say("cli.check_language"))


def run(arguments: Namespace) -> int:
    # Imported late, so that the other commands start without the checker.
    from attention_lab.homework.classroom.isolation import ProcessLimits
    from attention_lab.homework.classroom.marking import mark
    from attention_lab.homework.stubs import copy_stubs

    with speaking(arguments.language):
        if bool(arguments.files) == bool(arguments.copy_to) or (arguments.copy_to and arguments.marks):
            raise InputError(say("homework.one_job"))
        if not 0 < arguments.time_limit <= MOST_SECONDS:
            raise InputError(say("homework.time_limit", most=MOST_SECONDS))
        if not arguments.memory_limit > 0:
            raise InputError(say("homework.memory_limit"))
        if arguments.copy_to:
            print(*copy_stubs(arguments.copy_to), sep="\n")
            return 0
        limits = ProcessLimits(arguments.time_limit, arguments.memory_limit)
        return 0 if mark(arguments.files, limits, arguments.marks, arguments.overwrite) else 1
