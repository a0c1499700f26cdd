"""`attention-lab diagnose my_model.py:build`."""

import shutil
import sys
from pathlib import Path

import pytest

import attention_lab as lab
from attention_lab.cli import main
from attention_lab.runners.wrapped.model_file import ModelFile, names_a_file

MINE = """
import attention_lab as lab
from my_styles import WORDS, Classifier, Translator

def build():
    return Classifier(), WORDS

def broken():
    return Classifier(bug="unscaled")

def wrapped():
    return lab.wrap(Classifier(), WORDS, labels=["x", "y", "z"])

def two_tokenizers():
    return Translator(), WORDS, ["<s>", "</s>", "eins", "zwei"]

def two_functions():
    return Classifier(), lambda text: [ord(each) - 93 for each in text], lambda ids: "".join(chr(i + 93) for i in ids)

def typo():
    return Clasifier()

if __name__ == "__main__":
    raise SystemExit("training for hours")
"""


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    (tmp_path / "my work").mkdir()
    (tmp_path / "my work" / "mine.py").write_text(MINE)
    (tmp_path / "unfinished.py").write_text("def build(:")
    shutil.copy(Path(__file__).with_name("styles.py"), tmp_path / "my work" / "my_styles.py")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    for name in ("mine", "mine_to_wrap", "my_styles", "unfinished"):
        sys.modules.pop(name, None)


def test_the_status_says_whether_there_is_a_finding(capsys):
    assert main(["diagnose", "my work/mine.py"]) == 0
    assert capsys.readouterr().out.startswith("No finding.")
    assert main(["diagnose", "my work/mine.py:broken", "--language", "uk"]) == 1
    printed = " ".join(capsys.readouterr().out.split())
    assert "wrong_scale" in printed
    assert "ні на що не поділено." in printed and "Matmul.forward, my_styles.py:" in printed


def test_the_function_may_wrap_the_model_itself():
    assert list(ModelFile("my work/mine.py:wrapped").model.run("a b").probabilities) == ["x", "y", "z"]


def test_the_function_may_return_two_tokenizers_or_encode_and_decode():
    assert ModelFile("my work/mine.py:two_tokenizers").model.run("a", target="zwei").target.ids == [0, 3, 1]
    assert ModelFile("my work/mine.py:two_functions").model.run("ab").source.ids == [4, 5]


def test_a_save_builds_the_model_again_and_a_broken_one_keeps_the_last():
    file, neighbour = ModelFile("my work/mine.py:broken"), Path("my work/my_styles.py")
    source = neighbour.read_text()
    assert (file.refresh(), [each.name for each in lab.diagnose(file.model)]) == (False, ["wrong_scale"])
    old = file.model
    neighbour.write_text(source + "def oops(:")
    assert (file.refresh(), file.refresh(), file.model) == (True, False, old)
    assert "SyntaxError" in file.error and "my_styles.py" in file.error
    neighbour.write_text(source.replace('"unscaled": 1,', ""))
    assert (file.refresh(), file.error, lab.diagnose(file.model)) == (True, None, [])
    Path("my work/mine.py").unlink()
    assert file.refresh() and file.error == "There is no file mine.py."


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("translator", "not of the form"),
        ("absent.py:build", "There is no file absent.py"),
        ("my work/mine.py:make", "has no function 'make'"),
        ("my work/mine.py:typo", "NameError: name 'Clasifier' is not defined (typo, mine.py:21)"),
        ("unfinished.py", "SyntaxError: invalid syntax (unfinished.py, line 1).\n"),
    ],
)
def test_a_file_that_gives_no_model_gets_one_line(capsys, name, words):
    assert main(["diagnose", name]) == 2
    assert words in capsys.readouterr().err


def test_only_a_python_file_is_taken_for_one():
    assert all(map(names_a_file, ["m.py", "m.py:build", r"C:\work\m.py:build"]))
    assert not any(map(names_a_file, ["gpt2", "runs/m.py/best", None]))
