"""Right answers, and the same answers with a mistake written into them."""

import json
import runpy
import shutil
import sys
from argparse import ArgumentParser
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
import torch

from attention_lab.commands import check as command
from attention_lab.homework.checker import report_on, verdicts
from attention_lab.homework.exercises import EXERCISES
from attention_lab.homework.report import Unsure
from attention_lab.homework.submission import Submission

ANSWERS = Path(__file__).parent / "answers"


def answer_path(number, way):
    return ANSWERS / way / list(EXERCISES)[number - 1]


@pytest.fixture(autouse=True)
def no_bytecode(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)


@pytest.fixture
def check():
    """The report on a file, without the cost of a process. The check ends at the first verdict that is `enough`."""

    def check_here(path, enough=lambda verdict: False):
        submission, found, loaded = Submission(path), [], set(sys.modules)
        with mock.patch.object(sys, "path", sys.path.copy()), torch.random.fork_rng(devices=[]):
            for verdict in verdicts(submission, path.parent):
                found.append(verdict)
                if enough(verdict):
                    break
        for name in set(sys.modules) - loaded:
            if path.parent in Path(vars(sys.modules[name]).get("__file__") or "/").parents:
                del sys.modules[name]
        return report_on(submission, found, Unsure("process_ended"))

    return check_here


@pytest.fixture
def run(capsys):
    """The command's exit status, and its output as one line."""

    def run_command(*words):
        parser = ArgumentParser()
        command.add_arguments(parser)
        status = command.run(parser.parse_args(list(map(str, words))))
        return status, " ".join(capsys.readouterr().out.split())

    return run_command


@pytest.fixture
def report(check):
    """The report on a file, as one line."""
    return lambda path: " ".join(str(check(path)).split())


@pytest.fixture
def notebook():
    """The text of a notebook with a heading, and then these cells of code."""

    def text(*sources):
        cells = [{"cell_type": "code", "source": source.splitlines(keepends=True)} for source in sources]
        return json.dumps({"nbformat": 4, "cells": [{"cell_type": "markdown", "source": "def attention"}, *cells]})

    return text


@pytest.fixture
def answer():
    """The definitions of a right answer."""
    return lambda number, way="first": SimpleNamespace(**runpy.run_path(str(answer_path(number, way))))


@pytest.fixture
def written(tmp_path):
    """The path of a copy of a right answer, with each key of `edits` replaced by its value."""

    def write(number, edits=None, way="first"):
        source = answer_path(number, way).read_text(encoding="utf-8")
        for old, new in (edits or {}).items():
            assert source.count(old) == 1, old
            source = source.replace(old, new)
        for imported in (1, 4, 5, 6) if number > 6 else ():
            shutil.copy(answer_path(imported, "first"), tmp_path)
        path = tmp_path / answer_path(number, way).name
        path.write_text(source, encoding="utf-8")
        return path

    return write


@pytest.fixture
def findings(check, written):
    """By part, the verdicts on such a copy."""
    return lambda number, edits=None, way="first": {
        each.part: each for each in check(written(number, edits, way)).verdicts
    }


@pytest.fixture
def diagnosis(check, written):
    """What is named in the first part that is not right."""

    def diagnose(number, edits, way="first"):
        found = check(written(number, edits, way), lambda verdict: verdict.status != "right").verdicts
        return next((set(each.keys) for each in found if each.status != "right"), set())

    return diagnose
