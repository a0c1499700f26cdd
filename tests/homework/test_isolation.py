"""Whatever one file does, the next is marked as if it were alone."""

import multiprocessing
import os
import select
import sys

import pytest

from attention_lab.homework.classroom import isolation

RIGHT = "Every part is right."


@pytest.fixture
def student(tmp_path, written):
    def hand_in(name, edits=None, **neighbours):
        (tmp_path / name).mkdir()
        for module, text in neighbours.items():
            (tmp_path / name / f"{module}.py").write_text(text)
        return written(2, edits).rename(tmp_path / name / "ex2_attention.py")

    return hand_in


@pytest.mark.parametrize("method", [isolation.START_METHOD, pytest.param("spawn", marks=pytest.mark.full)])
def test_each_student_is_marked_with_their_own_neighbours(run, student, monkeypatch, tmp_path, method):
    monkeypatch.setattr(isolation, "START_METHOD", method)
    edits = {"import math": "import helpers as math"}
    ann = student("ann", edits, helpers="from math import inf, sqrt")
    bob = student("bob", edits, helpers="from math import inf\nsqrt = abs")
    first, second = run(ann, bob, "--language", "uk")[1].split(str(bob))
    assert "Усі частини правильні." in first and "Ви поділили на d_k" in second
    assert not list(tmp_path.rglob("__pycache__"))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("name = input('Name? ')", "waits for typing at line 5"),
        ("import os; assert os.read(0, 1)", "AssertionError"),
        ("import os; os._exit(0)", "Python itself stopped"),
        ("raise KeyboardInterrupt", "Python itself stopped"),
        ("import os; os.chdir('/')", RIGHT),
        ("import torch; torch.Tensor.tril = None", RIGHT),
        ("import sys; sys.stdout.close()", RIGHT),
        ("import threading; threading.Timer(900, print).start()", RIGHT),
        ("open('ex2_attention.py').close()", RIGHT),
        ("raise SystemExit(0)", "SystemExit"),
        ("import torch; assert not torch.backends.mps.is_available() and not torch.cuda.is_available()", RIGHT),
        ("print('shape', '\\x1b[2J', 3)", "Your code printed: shape [2J 3"),
    ],
)
def test_an_accident_stays_in_its_own_process(run, student, written, line, expected):
    ann, here = student("ann", {"    scores = q": f"    {line}\n    scores = q"}), os.getcwd()  # noqa: PTH109
    first, second = run(ann, bob := written(4))[1].split(str(bob))
    assert expected in first and RIGHT in second
    assert os.getcwd() == here and not multiprocessing.active_children()  # noqa: PTH109


def test_a_loop_is_stopped_at_its_line_and_earlier_parts_keep_their_marks(run, written):
    path = written(4, {"def causal_mask(length):": "def causal_mask(length):\n    while True: print('x' * 99)"})
    # On a busy machine, a short limit may run out before the loop is reached.
    for seconds in (0.5, 2, 8, 32):
        status, output = run(path, "--time-limit", seconds)
        if "Your code printed" in output:
            break
    assert status == 1 and len(output) < 6000
    assert f"right padding_mask not checked causal_mask The time limit of {seconds} s ran out." in output
    assert "at line 11: while True:" in output and "not checked target_mask" in output and "right: 1 of 1" in output


def test_one_endless_operation_is_stopped_too(run, student):
    output = run(student("ann", {"import math": "math = sum(range(10**15))"}), "--time-limit", 0.2)[1]
    assert "not checked attention, with no mask The time limit" in output and not multiprocessing.active_children()


@pytest.mark.skipif(sys.platform == "win32", reason="needs groups of processes")
def test_a_program_that_a_file_starts_ends_with_it(run, student, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    line = f"import subprocess; subprocess.Popen(['sleep', '900'], stdout=open({str(pipe)!r}, 'w'))"
    assert run(student("ann", {"    scores = q": f"    {line}\n    scores = q"}))[0] == 0
    assert select.select([reader], [], [], 30)[0] and os.read(reader, 1) == b""
    os.close(reader)


def test_a_file_that_allocates_without_end_costs_only_its_own_mark(run, student, written):
    line = "import time; kept = [b'x' * 10**7 for _ in range(80)]; time.sleep(900)"
    ann = student("ann", {"    scores = q": f"    {line}\n    scores = q"})
    first, second = run(ann, bob := written(4), "--memory-limit", 0.1)[1].split(str(bob))
    assert "not checked attention, with no mask The code took more than 0.1 GB" in first and RIGHT in second


def test_what_a_file_writes_reaches_neither_the_class_folder_nor_a_classmate(run, written, tmp_path):
    writes = "assert open('notes.txt').read() == 'mine'; open(__file__ + '.log', 'w'); open('out.txt', 'w')"
    code = written(2, {"    scores = q": f"    {writes}\n    scores = q"}).read_text()
    (root := tmp_path / "class").mkdir()
    files = {"ann_ex2_attention.py": code, "ann_notes.txt": "", "bob_101_900_ex2_attention.py": code}
    for name, text in (files := files | {"bob_101_901_notes.txt": "mine"}).items():
        (root / name).write_text(text)
    assert "2/2 bob (101)" in run(root)[1] and {path.name for path in root.iterdir()} == set(files)
