"""`diagnose`: the classic bugs in the user's own model."""

from argparse import ArgumentParser, Namespace

from attention_lab.diagnosis.checks import diagnose
from attention_lab.locales import ENGLISH, languages, say, speaking
from attention_lab.runners.wrapped.model_file import ModelFile


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("built", metavar="FILE.py:FUNCTION", help=say("cli.built"))
    parser.add_argument("--language", choices=languages(), default=ENGLISH, help=say("cli.diagnose_language"))


def run(arguments: Namespace) -> int:
    """Print the findings, and return the exit status: 1 if there are any."""
    with speaking(arguments.language):
        print(findings := diagnose(ModelFile(arguments.built).model))
    return int(bool(findings))
