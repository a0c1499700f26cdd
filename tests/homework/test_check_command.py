"""What a student sees from `attention-lab check`, whatever state the file is in."""

import re
import sys
from pathlib import Path
from unittest import mock

import pytest

from attention_lab import InputError
from attention_lab.commands import check as command
from attention_lab.homework import messages, stubs
from attention_lab.homework.comparing import trials
from attention_lab.homework.comparing.versions import Version
from attention_lab.homework.exercises import EXERCISES


def test_the_status_is_0_only_if_every_file_is_right(run, written):
    right, wrong = written(4), written(2, {"q.size(-1)": "512"})
    status, output = run(right)
    assert status == 0 and output.endswith("Every part is right.")
    status, output = run(wrong, right)
    assert status == 1 and output.count("You scaled by √d_model") == 1 and "Parts right: 0 of 2." in output


@pytest.mark.parametrize("name", EXERCISES)
def test_every_part_of_a_blank_stub_is_to_do(report, name):
    output = report(stubs.STUBS / name)
    assert "Parts right: 0" in output and output.count(" to do ") == len(EXERCISES[name])
    lines = (stubs.STUBS / name).read_text(encoding="utf-8").splitlines()
    assert {lines[int(n) - 1].strip() for n in re.findall(r"Line (\d+)", output)} == {"raise NotImplementedError"}


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"is not None:": "is not None"}, "Python cannot read line 6: expected ':'. if mask is not None"),
        ({"import math": "import maths as math"}, "line 1: import maths as math ModuleNotFoundError"),
        ({"k.mT": "k"}, "line 5: scores = q @ k / math.sqrt(q.size(-1)) RuntimeError"),
        ({"k.mT": "k"}, "tensors of these shapes: [4, 4, 4, 6], [4, 4, 4, 6], [4, 4, 4, 6]."),
        ({"@ v, weights": "@ v, weights[0]"}, "The shape is [4, 4, 4], and should be [4, 4, 4, 4]"),
        ({"scores.masked_fill(~mask, -math.inf)": "scores + ~mask * -math.inf"}, "holds NaN"),
        ({"return weights": "weights"}, "Is a return missing?"),
        ({"@ v, weights": "@ v"}, "asks for two tensors"),
    ],
)
def test_a_broken_file_gets_a_plain_message(report, written, edits, expected):
    output = report(written(2, edits))
    assert "Every part is right" not in output and expected in output and "Traceback" not in output


@pytest.mark.parametrize("name", EXERCISES)
def test_a_renamed_file_is_known_by_its_parts(report, tmp_path, name):
    (path := tmp_path / "Олена (1).py").write_bytes((stubs.STUBS / name).read_bytes())
    assert report(path).count(" to do ") >= len(EXERCISES[name])


@pytest.mark.parametrize("name", ["notes.py", "ex2_attention.txt"])
def test_an_unknown_file_is_refused_without_being_run(run, tmp_path, name):
    (tmp_path / name).write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match=r"was not (run|read)"):
        run(tmp_path / name)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("edits", [None, {"is not None:": "is not None"}])
def test_a_blank_or_broken_file_has_status_1(run, written, edits):
    assert run(written(2, edits) if edits else stubs.STUBS / "ex2_attention.py")[0] == 1


def test_a_refused_file_does_not_stop_the_next(run, written, tmp_path, capsys):
    with pytest.raises(InputError, match="Cannot read"):
        run(tmp_path / "gone.py", written(4))
    assert "Every part is right." in capsys.readouterr().out


@pytest.mark.parametrize("seconds", ["0", "-1", "nan", "inf"])
def test_a_time_limit_that_is_no_time_is_refused(run, written, seconds):
    with pytest.raises(InputError, match="--time-limit"):
        run(written(4), "--time-limit", seconds)


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("uk", "помилка attention, без маски Ви поділили на √d_model."),
        ("ru", "ошибка attention, без маски Вы поделили"),
    ],
)
def test_feedback_comes_in_the_language_asked_for(run, written, language, expected):
    output = run(written(2, {"q.size(-1)": "512"}), "--language", language)[1]
    assert expected in output and "Parts" not in output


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


def test_every_fault_has_a_message_and_no_message_is_left_over(check, written):
    with mock.patch.object(Version, "has", autospec=True, side_effect=Version.has) as has:
        trials._case.cache_clear()
        for number in range(1, 9):
            check(written(number))
    faults = {fault.partition(":")[0] for call in has.call_args_list for fault in call.args[1:]}
    paths = [*Path(messages.__file__).parent.rglob("*.py"), Path(command.__file__)]
    source = "".join(path.read_text(encoding="utf-8") for path in paths)
    raised = r'(?:(?:Mistake|Unsure|Unexplained|message)\(\s*"|"homework\.|"(?=hint\.))(\w[\w.]*\w)"'
    needed = faults | set(re.findall(raised, source))
    assert needed - set(messages.catalogue()) == set()
    assert [key for key in set(messages.catalogue()) - needed if key.split(".")[-1] not in source] == []
