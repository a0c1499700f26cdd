import sys
import tempfile
from pathlib import Path

import pytest

from attention_lab.cli import main
from attention_lab.commands import evaluate
from attention_lab.shells import expanded, program, quoted


@pytest.mark.parametrize(
    ("system", "word", "typed"),
    [
        ("win32", r"runs\модель", r"runs\модель"),
        ("win32", r"C:\My models\a", r'"C:\My models\a"'),
        ("win32", "Q&A", '"Q&A"'),
        ("linux", "my $model", "'my $model'"),
    ],
)
def test_a_printed_path_is_quoted_for_the_systems_shell(monkeypatch, system, word, typed):
    monkeypatch.setattr(sys, "platform", system)
    assert quoted(word) == typed


def test_a_clone_is_told_a_command_that_it_has(monkeypatch):
    monkeypatch.setattr(sys, "executable", "python3")
    monkeypatch.setattr(sys, "argv", ["./app.py", "train"])
    assert program() == "python3 ./app.py"


def test_patterns_are_expanded_as_a_shell_would_have(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("[old]").mkdir()
    for name in ("b.txt", "a.txt", ".hidden.txt"):
        Path("[old]", name).touch()
    assert expanded([Path("[old]/*.txt"), Path("*.csv")]) == [Path("[old]/a.txt"), Path("[old]/b.txt"), Path("*.csv")]


def test_with_no_temporary_folder_a_command_says_so(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.setattr(tempfile, "_candidate_tempdir_list", lambda: [str(tmp_path / "gone")])
    monkeypatch.setattr(evaluate, "run", lambda _: tempfile.mkdtemp())
    assert main(["evaluate", "test.tsv"]) == 2 and "TMPDIR" in capsys.readouterr().err
