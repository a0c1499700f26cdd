"""From a file to a report on each of its parts."""

from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import torch

from attention_lab.model import InputError

from . import attention, decoder, encoder, film_reviews, masks, multi_head, positions, translator
from .messages import message
from .report import Finding, Report
from .submission import AddArguments, Submission

EXERCISES: dict[str, ModuleType] = {
    "ex1_positions.py": positions,
    "ex2_attention.py": attention,
    "ex3_multi_head.py": multi_head,
    "ex4_masks.py": masks,
    "ex5_encoder.py": encoder,
    "ex6_decoder.py": decoder,
    "ex7_translator.py": translator,
    "ex8_film_reviews.py": film_reviews,
}
"""Each has PARTS, its checks by name, and NAMES, the definitions by which a renamed file is known."""


def check_file(path: Path, add_train_arguments: AddArguments) -> Report:
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(message("unreadable", path=path, reason=error.strerror)) from error
    if path.suffix.lower() != ".py":
        raise _unknown(path)
    submission, title = Submission(path, source, add_train_arguments), str(path)
    try:
        name = path.name if path.name in EXERCISES else _recognise(submission)
        if name is not None:
            title = title if name == path.name else message("renamed", path=path, name=name)
            with submission.running():
                return Report(title, [_check(submission, *part) for part in EXERCISES[name].PARTS.items()])
    except (Exception, SystemExit) as error:
        return Report(title, [_finding(submission, "file", error)])
    raise _unknown(path)


def _unknown(path: Path) -> InputError:
    return InputError(message("unknown", path=path, names=", ".join(EXERCISES)))


def _recognise(submission: Submission) -> str | None:
    """The last that fits, because a student may have pasted earlier answers into a later exercise."""
    defined = submission.defined_names()
    return next((name for name in reversed(EXERCISES) if defined >= EXERCISES[name].NAMES), None)


def _check(submission: Submission, part: str, check: Callable[[Submission], None]) -> Finding:
    try:
        with torch.random.fork_rng(devices=[]), torch.no_grad():
            torch.default_generator.manual_seed(0)
            check(submission)
    except (Exception, SystemExit) as error:
        return _finding(submission, part, error)
    return Finding(part)


def _finding(submission: Submission, part: str, error: BaseException) -> Finding:
    mistake = submission.explain(error)
    return Finding(part, mistake.keys, str(mistake))
