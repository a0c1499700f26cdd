"""The flags that say how a data file is laid out."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from attention_lab.locales import say
from attention_lab.training.data.layout import FileLayout
from attention_lab.training.data.table import SEPARATORS


def add_data_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=say("cli.files"))
    group = parser.add_argument_group(say("cli.layout"))
    group.add_argument("--columns", nargs=2, default=(), metavar=("TEXT", "ANSWER"), help=say("cli.columns"))
    group.add_argument("--separator", choices=SEPARATORS, help=say("cli.separator"))
    group.add_argument("--header", action=BooleanOptionalAction, help=say("cli.header"))
    group.add_argument("--by-file", action=BooleanOptionalAction, help=say("cli.by_file"))
    group.add_argument("--in-step", action="store_true", help=say("cli.in_step"))
    group.add_argument("--skip-bad-rows", action="store_true", help=say("cli.skip_bad_rows"))


def layout_of(arguments: Namespace) -> FileLayout:
    flags = ("columns", "separator", "header", "by_file", "in_step", "skip_bad_rows")
    return FileLayout(**{name: getattr(arguments, name) for name in flags})
