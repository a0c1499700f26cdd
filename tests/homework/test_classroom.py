"""A class's submissions, as they are downloaded, become a row for each student."""

import csv
import shutil
import zipfile

import openpyxl
import pytest

from attention_lab import InputError
from attention_lab.homework.checker import named_for
from attention_lab.homework.classroom import archives, handins

EX2, EX4 = "ex2_attention.py", "ex4_masks.py"


@pytest.fixture
def folder(tmp_path):
    def fill(files):
        for name, text in files.items():
            (path := tmp_path / "class" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        return tmp_path / "class"

    return fill


@pytest.fixture
def students(tmp_path):
    """Each one's name, id and the numbers of their exercises."""

    def collect(*paths):
        found = handins.Collector(tmp_path).collect(paths)
        return [(s.owner.name, s.owner.id, "".join(named_for(each.path)[0][2] for each in s.handins)) for s in found]

    return collect


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    ("pattern", "has_id"),
    [
        ("{name}/{file}", False),
        ("Homework 1/{name}/my work/{file}", False),
        ("Homework 1/submissions/{name}/{file}", False),
        ("{file:.3}/{name}_{file}", False),
        ("{name}_{file}", False),
        ("{name} - {file}", False),
        ("{name}_{id}_assignsubmission_file_/{file}", True),
        ("{name}_{id}_assignsubmission_file/{file}", True),
        ("{name}_{id}_assignsubmission_file_{file}", True),
        ("{name}_{id}_99{id}_{file}", True),
        ("{name}_LATE_{id}_99{id}_{file}", True),
        ("{id}-5511 - {name} - Oct 5, 2026 1159 PM - {file}", True),
        ("{id}-5511 - {name} - Oct 5, 2026 1159 PM/{file}", True),
    ],
)
def test_each_layout_gives_the_same_students(folder, students, pattern, has_id):
    people = {"Alex2 O'Neil-Smith": "1001", "Андрій Ґ": "1002"}
    files = [pattern.format(name=name, id=id, file=file) for name, id in people.items() for file in (EX2, EX4)]
    junk = [".DS_Store", "index.html", f"__MACOSX/a/._{EX2}", f".ipynb_checkpoints/{EX2}"]
    found = students(folder(dict.fromkeys(files + junk, "")))
    assert found == [(name, id if has_id else "", "24") for name, id in people.items()]


def test_blackboards_user_names_are_kept_whole_and_a_student_with_no_code_has_a_row(folder, students):
    names = [f"HW 1_ann_lee_attempt_2026-10-05-23-59-01_{EX2}", "HW 1_bob_lee_attempt_2026-10-05-23-59-01.txt"]
    assert students(folder(dict.fromkeys(names, ""))) == [("ann_lee", "ann_lee", "2"), ("bob_lee", "bob_lee", "")]


def test_two_students_of_one_name_stay_two(folder, students):
    root = folder({f"Ann Lee_{id}_assignsubmission_file_{EX2}": "" for id in (1, 2)})
    assert students(root) == [("Ann Lee", "1", "2"), ("Ann Lee", "2", "2")]
    root = folder({f"{group}/ann/{EX4}": "" for group in "ab"})
    assert students(root / "a", root / "b") == [("ann", "", "4")] * 2


def test_a_students_name_may_be_spelled_in_several_ways_and_may_look_like_a_word(folder, students):
    files = [f"Ann Lee_{EX2}", f"ann_lee_{EX4}", f"Ha_{EX2}", f"Ha My_{EX2}", f"Max Block_{EX2}", f"My/{EX4}"]
    found = [(name, numbers) for name, _, numbers in students(folder(dict.fromkeys(files, "")))]
    assert found == [("Ann Lee", "24"), ("Ha My", "2"), ("Ha", "2"), ("Max Block", "2"), ("My", "4")]


def test_a_class_list_beside_the_folder_of_students_does_not_make_them_one(folder, students):
    root = folder(dict.fromkeys([f"all/Ann/{EX2}", f"all/Bob/{EX4}", "grades.csv"], ""))
    assert students(root)[:2] == [("Ann", "", "2"), ("Bob", "", "4")]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_no_file_in_a_zip_replaces_another_and_a_damaged_one_costs_only_its_student(run, written, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "all.zip", "w", zipfile.ZIP_LZMA) as archive:
        for name in ("Damaged", "A:b", "A?b", "Twice", "Twice"):
            archive.write(written(4), f"{name}/{EX4}")
    path.write_bytes(path.read_bytes()[:80] + bytes(20) + path.read_bytes()[100:])
    output = run(path)[1]
    assert output.count("3/3") == 3 and "? Damaged" in output and f"Twice/{EX4}: File exists" in output


def test_a_students_own_folder_is_one_student(folder, students):
    files = [EX2, "EX4_Masks (1).PY", "helpers.py", "my-bert/config.json", f".venv/lib/{EX2}"]
    assert students(folder(dict.fromkeys(files, ""))) == [("class", "", "42")]


def test_a_zip_of_zips_is_read_and_a_broken_one_costs_only_its_student(run, folder, written, tmp_path):
    root = folder({"bob.zip": "half"})
    with zipfile.ZipFile(root / "ann.zip", "w") as archive:
        archive.write(written(4), f"homework/{EX4}")
    status, output = run(shutil.make_archive(tmp_path / "all", "zip", root))
    assert status == 1 and f"{tmp_path / 'all.zip/ann.zip/homework' / EX4} right" in output
    assert "3/3 ann ? bob" in output and f"Cannot unpack {tmp_path / 'all.zip/bob.zip'}" in output


def test_a_zip_past_the_limit_is_refused(run, written, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MOST_UNPACKED_GB", 0)
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.write(written(4), EX4)
    with pytest.raises(InputError, match="more than 0 GB"):
        run(tmp_path / "all.zip")


def test_a_neighbour_that_the_platform_renamed_is_found_by_its_own_student(run, folder, written):
    code = written(2, {"import math": "import helpers as math"}).read_text()
    files = {f"ann_101_900_{EX2}": code, "ann_101_901_helpers-1.py": "from math import *", f"bob_102_902_{EX2}": code}
    output = run(folder(files))[1]
    assert "2/2 ann (101)" in output and "? bob (102)" in output and "No module named 'helpers'" in output


def test_the_tables_have_each_students_marks_and_the_commonest_mistakes(run, folder, written, notebook, tmp_path):
    right, unscaled = written(2).read_text(), written(2, {"math.sqrt(q.size(-1))": "1"}).read_text()
    files = {
        f"007/{EX2}": unscaled,
        f"=1+1/{EX2}": unscaled,
        f"=1+1/{EX4}": written(4).read_text(),
        f"bob/{EX2}": "def attention(:",
        "eve/essay.pdf": "",
        f"Олена, К/{EX2}": unscaled,
        "Олена, К/final.ipynb": notebook(right),
    }
    status, output = run(folder(files), "--csv", tmp_path / "marks.csv")
    header, *rows = table(tmp_path / "marks.csv")
    assert status == 1 and header[2:6] == ["Parts right", "Out of", "ex2_attention (of 2)", "ex4_masks (of 3)"]
    assert [row[:1] + row[2:6] for row in rows] == [
        ["'007", "0", "5", "0", ""],
        ["'=1+1", "3", "5", "0", "3"],
        ["bob", "0", "5", "0", ""],
        ["eve", "", "", "not checked", "not checked"],
        ["Олена, К", "2", "2", "2", "not checked"],
    ]
    assert rows[0][6].count("You did not scale") == 1 and "No exercise" in rows[3][7] and "final.ipynb" in rows[4][8]
    mistakes = table(tmp_path / "marks-mistakes.csv")[1:]
    assert [(count, text[:17], who) for count, _, text, who in mistakes] == [
        ("2", "You did not scale", "'007; =1+1"),
        ("1", "Python cannot rea", "bob"),
    ]
    assert "2 ex2_attention: You did not scale" in output


def test_marks_are_not_overwritten_unasked_and_a_bad_path_is_refused_before_any_check(run, written, tmp_path, capsys):
    (marks := tmp_path / "marks.csv").write_text("my comments")
    for path, reason in ((marks, "overwrite"), (tmp_path / "no" / "marks.csv", "folder"), (written(2), ".xlsx")):
        with pytest.raises(InputError, match=reason):
            run(written(4), "--csv", path)
    assert marks.read_text() == "my comments" and not capsys.readouterr().out
    assert run(written(4), "--csv", marks, "--overwrite", "--language", "uk")[0] == 0
    assert table(marks)[0][0] == "Студент"


def unflagged_zip(path, files):
    """As macOS and `zip` write it: names in bytes, with no flag that says UTF-8."""
    stand_ins = {name: str(index).encode().ljust(len(name), b"~") for index, name in enumerate(files)}
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(stand_ins[name].decode(), text)
    content = path.read_bytes()
    for name, stand_in in stand_ins.items():
        content = content.replace(stand_in, name)
    path.write_bytes(content)
    return path


def test_names_in_any_script_long_names_and_backslashes_come_through_a_zip(students, tmp_path):
    names = [f"Студентка Ї/{EX2}", f"Student A\\{EX4}", f"李明/{'я' * 126}.pdf", f"李明/{EX2}", f"../../Up/{EX2}"]
    found = students(unflagged_zip(tmp_path / "all.zip", {name.encode(): "" for name in names}))
    assert found == [("Student A", "", "4"), ("Up", "", "2"), ("Студентка Ї", "", "2"), ("李明", "", "2")]


def test_names_that_are_not_utf8_stay_apart_and_are_said_to_be_so(run, written, tmp_path):
    files = {f"{name}/{EX4}".encode("cp866"): written(4).read_text() for name in ("Оля", "Юля")}
    output = run(unflagged_zip(tmp_path / "all.zip", files))[1]
    assert output.count("3/3 %") == 2 and output.count("is not in UTF-8") == 2


def test_no_student_and_no_file_drops_out_unmentioned(run, folder, written, tmp_path):
    right = written(2).read_text()
    files = {f"Student A_{EX2}.txt": right, "Student B.rar": "", f"May 5/{EX2}": right, "May 5/notes.md": ""}
    root = folder(files | {"May 5/run.py": "print(1)", f"TRUE/{EX2}": "", "index.html": ""})
    (root / "TRUE" / EX2).write_text(right, encoding="utf-16")
    assert run(root, "--marks", tmp_path / "marks.xlsx")[0] == 1
    marks, _, unchecked = ([*sheet.values][1:] for sheet in openpyxl.load_workbook(tmp_path / "marks.xlsx"))
    assert [(row[0], row[2], row[4]) for row in marks] == [
        ("May 5", 2, 2),
        *((name, None, "not checked") for name in ("Student A", "Student B", "TRUE")),
    ]
    assert ".py.txt was not read" in marks[1][6] and "B.rar" in marks[2][6] and "UTF-16" in marks[3][6]
    listed = {row[1].rpartition("/")[2] for row in unchecked if row[1]}
    assert listed == {f"Student A_{EX2}.txt", "Student B.rar", "notes.md", "run.py", EX2, "index.html"}


def test_a_project_in_several_files_is_one_student_with_the_best_of_each_part(run, folder, written):
    layers, network = written(5, way="usual").read_text().split("class EncoderLayer")
    files = {
        "layers.py": layers,
        "model.py": f"from torch import nn\nfrom .layers import *\nclass EncoderLayer{network}",
    }
    output = run(folder({f"ann/src/{name}": text for name, text in files.items()} | {"bob/a.pdf": ""}))[1]
    assert "9/9 ann" in output
