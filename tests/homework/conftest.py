"""Right answers, and the same answers with a mistake written into them."""

import runpy
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest

from attention_lab.commands import train
from attention_lab.homework.checker import EXERCISES, check_file

ANSWERS = Path(__file__).parent / "answers"


def answer_path(number, way):
    return ANSWERS / way / list(EXERCISES)[number - 1]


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
        path = tmp_path / answer_path(number, way).name
        path.write_text(source, encoding="utf-8")
        return path

    return write


@pytest.fixture
def findings(written):
    """By part, what is found in such a copy. `only` names one part, which spares the time of the others."""

    def find(number, edits=None, way="first", only=None):
        exercise = list(EXERCISES.values())[number - 1]
        with mock.patch.object(exercise, "PARTS", {only: exercise.PARTS[only]} if only else exercise.PARTS):
            report = check_file(written(number, edits, way), train.add_arguments)
        return {finding.part: finding for finding in report.findings}

    return find


@pytest.fixture
def diagnosis(findings):
    """What is named in the first part that is not right."""

    def diagnose(number, edits):
        for part in list(EXERCISES.values())[number - 1].PARTS:
            if keys := findings(number, edits, only=part)[part].keys:
                return set(keys)
        return set()

    return diagnose
