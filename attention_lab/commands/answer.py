"""`translate` and `classify`."""

import io
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.capabilities import Capabilities
from attention_lab.runners.loading import BUNDLED_MODELS, load
from attention_lab.shells import expanded

DEFAULT_MODELS = {"translate": BUNDLED_MODELS[0], "classify": "classifier"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", help=say("cli.text"))


def run(arguments: Namespace) -> int:
    """Print one line for each text. A text that is refused gets an empty line, so the rest stay in step."""
    command, words = arguments.command, arguments.text
    name = arguments.model or DEFAULT_MODELS[command]
    model = load(name, arguments.device, accelerate=True)
    if model.can.job != command or "captions" in model.can.accepts:
        raise InputError(say(f"cli.cannot_{command}", name=name))
    # UTF-8 out, as it is in: a pipe's default encoding may have no way to write the translation.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    texts = _texts(words, model.can) if words else []
    status, alone = 0, len(texts) == 1
    for number, text in enumerate(texts or _input_lines(), start=1):
        where = "attention-lab:" if alone else f"attention-lab: {'text' if texts else 'line'} {number}:"
        output, remarks = "", []
        try:
            if alone or text.strip():
                answer = model.run(text)
                output, remarks = " ".join(answer.output.split()), list(answer.notices.values())
        except InputError as error:
            remarks, status = [str(error)], 2
        if output or not alone:
            print(output, flush=True)
        for remark in remarks:
            print(where, remark, file=sys.stderr)
    return status


def _texts(words: list[str], can: Capabilities) -> list[str]:
    """Split the arguments into texts. Quoted sentences and pictures' paths are one each, and bare words make one."""
    if can.reads == "picture":
        paths = words if all(Path(word).suffix for word in words) else [" ".join(words)]
        return [str(path) for path in expanded(map(Path, paths))]
    quoted = [len(word.split()) > 1 for word in words]
    sentences = all(spaced or word.strip().endswith((*".!?…", '"')) for word, spaced in zip(words, quoted, strict=True))
    return words if 2 * sum(quoted) > len(words) or (any(quoted) and sentences) else [" ".join(words)]


def _input_lines() -> Iterable[str]:
    """Yield standard input's lines. As for `wc -l`, only a line feed ends one, so the output stays in step."""
    with open(sys.stdin.fileno(), encoding="utf-8-sig", errors="surrogateescape", newline="\n", closefd=False) as lines:
        # A Hugging Face model would read the line's ending as a token.
        yield from (line.rstrip("\r\n") for line in lines)
