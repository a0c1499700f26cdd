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

from attention_lab.commands import check as command
from attention_lab.homework.checker import check
from attention_lab.homework.exercises import EXERCISES
from attention_lab.homework.submission import Submission

ANSWERS = Path(__file__).parent / "answers"


def answer_path(number, way):
    return ANSWERS / way / list(EXERCISES)[number - 1]


@pytest.fixture(autouse=True)
def no_bytecode(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)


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
def report():
    """On one file, as one line, without the cost of a process."""
    return lambda path: " ".join(str(check(Submission(path))).split())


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
def findings(written):
    """By part, what is found in such a copy. `only` names one part, which spares the time of the others."""

    def find(number, edits=None, way="first", only=None):
        name, parts = list(EXERCISES.items())[number - 1]
        with mock.patch.dict(EXERCISES, {name: {only: parts[only]} if only else parts}):
            return {each.part: each for each in check(Submission(written(number, edits, way))).findings}

    return find


@pytest.fixture
def diagnosis(findings):
    """What is named in the first part that is not right."""

    def diagnose(number, edits, way="first"):
        found = (each for each in findings(number, edits, way).values() if each.status != "right")
        return next((set(each.keys) for each in found), set())

    return diagnose
