"""Every cell of the Colab notebook, in a Jupyter kernel away from the checkout. Colab's own module is a stand-in."""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
AS_COLAB = """
import sys, types
frame = lambda port, **_: print(f"frame of port {port}")
colab = types.SimpleNamespace(output=types.SimpleNamespace(serve_kernel_port_as_iframe=frame))
sys.modules["google.colab"] = colab
sys.modules.setdefault("google", types.SimpleNamespace(colab=colab))
"""
VISIT = """
import httpx
told = httpx.post(server.url + "_lab/ask", json={"name": "settings"}, trust_env=False).json()
print(lab.__file__, told["data"]["may_train"], server.page.server_port, server.own_link.partition("#key=")[2])
server.stop()
"""


def printed(cell):
    return "".join(each.get("text") or each.get("data", {}).get("text/html", "") for each in cell.outputs)


@pytest.mark.full
def test_the_notebook_installs_a_zip_of_the_project_opens_the_lab_and_checks_an_exercise(tmp_path, monkeypatch):
    nbformat, nbclient = pytest.importorskip("nbformat"), pytest.importorskip("nbclient")
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    with zipfile.ZipFile(tmp_path / "attention-lab.zip", "w") as archive:
        for name in filter(None, listed.split("\0")):
            archive.write(ROOT / name, f"attention-lab-main/{name}")
    (installed := tmp_path / "installed").mkdir()
    # pip installs the project alone, into that folder. Its dependencies are this environment's.
    for name, value in {"TARGET": installed, "NO_DEPS": 1, "NO_INDEX": 1, "NO_BUILD_ISOLATION": 0}.items():
        monkeypatch.setenv(f"PIP_{name}", str(value))
    monkeypatch.setenv("PYTHONPATH", str(installed))
    monkeypatch.setenv("PATH", str(installed / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("GRADIO_ANALYTICS_ENABLED", "False")
    (tmp_path / "homework").mkdir()
    shutil.copy(ROOT / "tests/homework/answers/first/ex1_positions.py", tmp_path / "homework")

    notebook = nbformat.read(ROOT / "examples" / "colab.ipynb", as_version=4)
    install, *cells = (cell for cell in notebook.cells if cell.cell_type == "code")
    notebook.cells = [install, nbformat.v4.new_code_cell(AS_COLAB), *cells, nbformat.v4.new_code_cell(VISIT)]
    nbclient.NotebookClient(notebook, timeout=900, resources={"metadata": {"path": tmp_path}}).execute()

    _, _, opened, drawn, _, checked, visited = map(printed, notebook.cells)
    file, may_train, port, key = visited.split()
    assert file.startswith(str(installed)) and may_train == "True" and f"frame of port {port}" in opened
    assert key not in str(notebook.cells[:-1])
    assert "<iframe" in drawn
    assert len(list((tmp_path / "homework").glob("ex*.py"))) == 8
    assert "Every part is right." in checked
