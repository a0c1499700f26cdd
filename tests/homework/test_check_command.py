"""What a student sees from `attention-lab check`, whatever state the file is in."""

import re
import sys
from argparse import ArgumentParser
from pathlib import Path

import pytest

from attention_lab import InputError
from attention_lab.commands import check
from attention_lab.homework import messages, stubs
from attention_lab.homework.checker import EXERCISES


@pytest.fixture
def run(capsys):
    """The exit status, and the output as one line."""

    def command(*words):
        parser = ArgumentParser()
        check.add_arguments(parser)
        status = check.run(parser.parse_args(list(map(str, words))))
        return status, " ".join(capsys.readouterr().out.split())

    return command


def test_the_status_is_0_only_if_every_file_is_right(run, written):
    right, wrong = written(4), written(2, {"q.size(-1)": "512"})
    status, output = run(right)
    assert status == 0 and output.endswith("Every part is right.")
    status, output = run(wrong, right)
    assert status == 1 and output.count("You scaled by √d_model") == 1 and "Parts right: 0 of 2." in output


@pytest.mark.parametrize("name", EXERCISES)
def test_every_part_of_a_blank_stub_is_to_do(run, name):
    status, output = run(stubs.STUBS / name)
    assert status == 1 and output.count(" to do ") == len(EXERCISES[name].PARTS)
    lines = (stubs.STUBS / name).read_text(encoding="utf-8").splitlines()
    assert {lines[int(n) - 1].strip() for n in re.findall(r"Line (\d+)", output)} == {"raise NotImplementedError"}


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"is not None:": "is not None"}, "Python cannot read line 6: expected ':'. if mask is not None"),
        ({"import math": "import math\0"}, "Python cannot read line 1"),
        ({"import math": "import maths"}, "line 1: import maths ModuleNotFoundError"),
        ({"import math": "raise SystemExit(0)"}, "line 1: raise SystemExit(0)"),
        ({"k.mT": "k"}, "line 5: scores = q @ k / math.sqrt(q.size(-1)) RuntimeError"),
        ({"k.mT": "k"}, "tensors of these shapes: [4, 4, 4, 6], [4, 4, 4, 6], [4, 4, 4, 6]."),
        ({"@ v, weights": "@ v, weights[0]"}, "The shape is [4, 4, 4], and should be [4, 4, 4, 4]"),
        ({"scores.masked_fill(~mask, -math.inf)": "scores + ~mask * -math.inf"}, "holds NaN"),
        ({"return weights": "weights"}, "Is a return missing?"),
        ({"@ v, weights": "@ v"}, "asks for two tensors"),
        ({"def attention": "def attend"}, "does not define attention"),
        ({", mask=None": ""}, "still as in the stub"),
    ],
)
def test_a_broken_file_gets_a_plain_message(run, written, edits, expected):
    status, output = run(written(2, edits))
    assert status == 1 and expected in output and "Traceback" not in output


@pytest.mark.parametrize("name", EXERCISES)
def test_a_renamed_file_is_known_by_its_parts(run, tmp_path, name):
    (path := tmp_path / "Олена (1).py").write_bytes((stubs.STUBS / name).read_bytes())
    assert f"It has the parts of {name}" in run(path)[1]


@pytest.mark.parametrize("name", ["notes.py", "ex2_attention.ipynb"])
def test_an_unknown_file_is_refused_without_being_run(run, tmp_path, name):
    (tmp_path / name).write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match=r"not one of the exercises.*ex1_positions\.py"):
        run(tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_a_missing_file_or_a_folder_or_no_argument_is_refused(run, tmp_path):
    for words in ([tmp_path / "ex2_attention.py"], [tmp_path], []):
        with pytest.raises(InputError, match="--copy-to"):
            run(*words)


def test_a_file_saved_on_windows_that_imports_its_neighbour_passes(run, written, tmp_path):
    (tmp_path / "my_roots.py").write_text("from math import inf, sqrt")
    path, before = written(2, {"import math": "import my_roots as math"}), sys.path.copy()
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert run(path)[0] == 0 and sys.path == before


def test_copying_gives_every_stub_and_keeps_a_students_work(run, tmp_path):
    folder = tmp_path / "my" / "homework"
    assert run("--copy-to", folder)[0] == 0
    assert {path.name for path in folder.iterdir()} == {"README.md", *EXERCISES}
    (folder / "ex4_masks.py").write_text("mine")
    assert f"Kept {folder / 'ex4_masks.py'}" in run("--copy-to", folder)[1]
    assert (folder / "ex4_masks.py").read_text() == "mine"
    with pytest.raises(InputError, match="Cannot write"):
        run("--copy-to", folder / "ex4_masks.py")


def test_every_fault_and_part_has_a_message_and_no_message_is_left_over():
    modules = [module for name, module in sys.modules.items() if name.startswith("attention_lab.homework.")]
    faults = {fault for module in modules for name, each in vars(module).items() if "FAULTS" in name for fault in each}
    parts = {f"part.{part}" for module in EXERCISES.values() for part in module.PARTS}
    source = "".join(Path(module.__file__).read_text(encoding="utf-8") for module in [*modules, check])
    named = set(re.findall(r'(?:Mistake|message)\(\s*"([\w.]+)"', source) + re.findall(r'"(hint\.\w+)"', source))
    needed = {fault.partition(":")[0] for fault in faults} | parts | named
    assert needed - set(messages.catalogue()) == set()
    assert [key for key in set(messages.catalogue()) - needed if f'"{key.split(".")[-1]}"' not in source] == []
