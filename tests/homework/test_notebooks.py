"""A notebook as students leave it: with magics, shell lines, failed cells and experiments."""

import pytest

from attention_lab import InputError

RIGHT = "Every part is right."
NEVER = "open(__file__ + '.ran', 'w')"


@pytest.fixture
def code(written):
    return written(2).read_text()


@pytest.fixture
def saved(tmp_path, notebook):
    def save(*cells, name="ex2_attention.ipynb"):
        (tmp_path / name).write_text(notebook(*cells), encoding="utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "lines",
    [
        "%matplotlib inline\n!echo don't (",
        "!pip install torch \\\n    plotly",
        "pip install torch",
        "if True:\n    !ls\nfiles = !ls\nmath.sqrt?\n?math",
        "from google.colab import drive\ndrive.mount('/content')",
        "await something()",
    ],
)
def test_ipythons_own_lines_do_not_hide_the_answer_in_their_cell(report, saved, code, lines):
    assert report(saved(f"{lines}\n{code}")).endswith(RIGHT)


@pytest.mark.parametrize("magic", ["%%time", "%%capture out", "%%writefile ex2_attention.py"])
def test_a_cell_magic_with_python_under_it_is_read(report, saved, code, magic):
    assert report(saved("%%bash\necho 'attention' (", f"{magic}\n{code}")).endswith(RIGHT)


def test_python_that_only_looks_like_a_magic_is_kept(report, saved, code):
    cell = '%time two = (5 % 3)\nroot = (1\n    % 2\n    != 0) / two * len("""\n!""") / 2'
    assert report(saved(cell, code.replace("math.sqrt(q.size(-1))", "q.size(-1) ** root"))).endswith(RIGHT)


def test_only_what_the_answer_needs_is_run(report, saved, code, tmp_path):
    needed = (
        "%%writefile roots.py\nPOWERS = {}",
        "from roots import POWERS\nPOWERS['half'] = 0\nPOWERS.update(half=0.5)",
    )
    experiments = f"for scores in range(3):\n    {NEVER}", f"weights = {NEVER}", f"math.floor({NEVER})", "def (:"
    path = saved(*needed, code.replace("math.sqrt(q.size(-1))", "q.size(-1) ** POWERS['half']"), *experiments)
    assert report(path).endswith(RIGHT) and not list(tmp_path.glob("*.ran"))


def test_a_result_that_is_called_attention_is_not_taken_for_the_answer(report, saved, code, tmp_path):
    path = saved(code.replace("def attention", "def scaled_dot_product_attention"), f"attention = {NEVER}")
    assert report(path).endswith(RIGHT) and not list(tmp_path.glob("*.ran"))


def test_the_last_definition_counts(report, saved, code):
    wrong = code.replace("dim=-1", "dim=-2")
    assert report(saved(wrong, code)).endswith(RIGHT)
    assert "wrong axis" in report(saved(code, wrong))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("k.mT", "k", "stopped at line 6 of cell 3: scores = q @ k /"),
        ("is not None:", "is not None", "cannot read line 7 of cell 3: expected ':'"),
        ("import math", "import maths as math", "line 2 of cell 3: import maths as math ModuleNotFoundError"),
    ],
)
def test_an_error_is_placed_in_its_cell(report, saved, code, old, new, expected):
    assert expected in report(saved("1", "!ls\n" + code.replace(old, new)))


def test_one_notebook_may_answer_several_exercises(run, saved, written, code):
    status, output = run(saved(code, written(4).read_text(), name="Untitled0.ipynb"))
    assert status == 0 and "ex2_attention right" in output and "ex4_masks right" in output


def test_a_script_exported_from_colab_passes_with_its_shell_lines(report, written):
    assert report(written(2, {"import math": "!pip install torch\nimport math"})).endswith(RIGHT)


@pytest.mark.parametrize("text", ["", "<html>", "[]", '{"cells": [1]}', '{"cells": [{"cell_type": "code"}]}'])
def test_a_file_that_is_no_notebook_is_refused(run, tmp_path, text):
    (tmp_path / "ex2_attention.ipynb").write_text(text)
    with pytest.raises(InputError, match="cannot be read as a Jupyter notebook"):
        run(tmp_path / "ex2_attention.ipynb")
