"""The example notebook, and the code of docs/your-model.md."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.full
def test_the_notebook_finds_its_bug_and_then_learns_to_translate(monkeypatch):
    nbformat, nbclient = pytest.importorskip("nbformat"), pytest.importorskip("nbclient")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    notebook = nbformat.read(ROOT / "examples" / "find-the-bug.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=600).execute()
    *_, broken, mended, loop, _, looked, edited = (cell.outputs for cell in notebook.cells if cell.cell_type == "code")
    assert re.match(r"Findings: 1\s+heads_mixed.*Attention.merge", broken[0].data["text/plain"], re.DOTALL)
    assert mended[0].data["text/plain"].startswith("No finding.")
    assert re.match(r"Findings: 2\s+target_not_shifted.*gradients_not_cleared", loop[0].data["text/plain"], re.DOTALL)
    assert looked[0].text == "le chat noir voit le chien blanc\n"
    assert "<iframe" in looked[1].data["text/html"]
    before, after = zip(
        *(line.split(" → ") for line in "".join(each.text for each in edited).splitlines()), strict=True
    )
    assert [each.split()[2] for each in before] == ["noir", "blanc", "gris", "brun"]
    assert len(set(after)) == 1


def test_the_manuals_first_example_prints_what_the_manual_says(capsys):
    page = (ROOT / "docs" / "your-model.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert capsys.readouterr().out == re.search(r"```text\n(.*?)```", page, re.DOTALL)[1]
