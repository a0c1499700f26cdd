"""`export`: a Run as a file."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from attention_lab.exports.saving import check_name, save
from attention_lab.locales import say
from attention_lab.runners.loading import BUNDLED_MODELS, load
from attention_lab.writing import check_writable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", help=say("cli.export_text"))
    parser.add_argument("-o", "--out", type=Path, default=Path("attention.html"), help=say("cli.export_out"))
    parser.add_argument("--target", help=say("cli.target"))
    parser.add_argument("--pair", help=say("cli.pair"))
    parser.add_argument("--captions", nargs="+", help=say("cli.captions"))
    parser.add_argument("--overwrite", action="store_true", help=say("cli.export_overwrite"))


def run(arguments: Namespace) -> int:
    check_name(arguments.out)
    check_writable(arguments.out, arguments.overwrite)
    model = load(arguments.model or BUNDLED_MODELS[0], arguments.device, accelerate=True)
    found = model.run(
        " ".join(arguments.text), target=arguments.target, pair=arguments.pair, captions=arguments.captions
    )
    save(found, arguments.out, overwrite=arguments.overwrite)
    for notice in found.notices.values():
        print("attention-lab:", notice, file=sys.stderr)
    print(arguments.out)
    return 0
