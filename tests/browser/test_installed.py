"""The wheel, away from the checkout. Its dependencies are this environment's."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import attention_lab as lab
from attention_lab.lessons.reading import read_lessons
from attention_lab.runners.loading import BUNDLED_MODELS
from benchmarks.launching import served

ROOT = Path(__file__).parents[2]


@pytest.mark.full
def test_an_installed_wheel_serves_and_translates_beside_a_students_model_py(visit, tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0] for name in wheel.namelist() if ".dist-info/" not in name} == {"attention_lab"}
        wheel.extractall(tmp_path)
        entry_points = next(name for name in wheel.namelist() if name.endswith("entry_points.txt"))
        assert "attention-lab = attention_lab.cli:main" in wheel.read(entry_points).decode()
    (tmp_path / "model.py").write_text("raise SystemExit('the student has a model.py too')")
    command = [sys.executable, "-c", "from attention_lab.cli import main; raise SystemExit(main())"]
    expected = lab.load(BUNDLED_MODELS[0]).run("I like tea.").output

    translated = subprocess.run([*command, "translate", "I like tea."], cwd=tmp_path, capture_output=True, check=True)
    assert translated.stdout.decode().strip() == expected
    subprocess.run([*command, "export", "--model", "painter", "-o", "star.png", "a star"], cwd=tmp_path, check=True)
    with served(command, cwd=tmp_path) as (address, _):
        user = visit(address)
        user.type("I like tea.")
        assert user.answer == expected
        user.open("Anatomy", "The whole model", "Every token")
        user.click("[data-id=encoder-positions]")
        user.tab.locator(".folded-code summary").click()
        assert user.text(".code figcaption") == "model/embedding.py"
        user.open("Train", "Break it")
        assert "# wrong" in user.text(".wrong .lit")
        user.open("Lessons")
        assert user.tab.locator(".lesson-list li").count() == len(read_lessons())
    subprocess.run([*command, "check", "--copy-to", "homework"], cwd=tmp_path, check=True)
    assert len(list((tmp_path / "homework").glob("ex*.py"))) == 8
