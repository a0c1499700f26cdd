"""The wheel, away from the checkout. Its dependencies are this environment's."""

import subprocess
import sys
import zipfile
from pathlib import Path

from attention_lab.model import save_checkpoint
from benchmarks.launching import APP, served

ROOT = Path(__file__).parents[2]


def test_an_installed_wheel_serves_and_translates_beside_a_students_model_py(visit, translator, tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0] for name in wheel.namelist() if ".dist-info/" not in name} == {"attention_lab"}
        wheel.extractall(tmp_path)
        entry_points = next(name for name in wheel.namelist() if name.endswith("entry_points.txt"))
        assert "attention-lab = attention_lab.cli:main" in wheel.read(entry_points).decode()
    (tmp_path / "model.py").write_text("raise SystemExit('the student has a model.py too')")
    command = [sys.executable, "-c", "from attention_lab.cli import main; raise SystemExit(main())"]
    expected = translator.run("I like tea.").output

    translated = subprocess.run([*command, "translate", "I like tea."], cwd=tmp_path, capture_output=True, check=True)
    assert translated.stdout.decode().strip() == expected
    with served(command, cwd=tmp_path) as (address, _):
        user = visit(address)
        user.type("I like tea.")
        assert user.answer == expected
        user.open("Anatomy")
        assert user.text(".code figcaption") == "model/embedding.py"
        user.open("Train", "Break it")
        assert "# wrong" in user.text(".wrong .lit")
        user.open("Lessons")
        assert user.tab.locator(".lesson-list li").count() == 10
    subprocess.run([*command, "check", "--copy-to", "homework"], cwd=tmp_path, check=True)
    assert len(list((tmp_path / "homework").glob("ex*.py"))) == 8


def test_a_model_of_another_size_opens_first_with_every_view(visit, tiny_translator, tiny_tokenizer, tmp_path):
    save_checkpoint(tmp_path / "mine", tiny_translator, tiny_tokenizer)
    with served([*APP, "--model", str(tmp_path / "mine")]) as (address, _):
        user = visit(address)
        assert user.tab.locator(".tile").count() == 2 * (4 + 1)
        assert "cut off" in user.text(".outcome .aside")
        for tab in ("Anatomy", "Positions", "Masks", "Explore"):
            user.open(tab)
            assert not any(user.texts(".alert")), tab
        user.select("Model", "Translate to German")
        assert user.tab.locator(".tile").count() == 3 * (8 + 1)
