"""The set-up scripts, run against stand-ins for Python, pip and the machine, so that nothing is installed."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PYTHON = """
case "$*" in
    *version_info*) [ -z "$TOO_OLD" ] ;;
    *importlib.metadata*) cat .venv/torch ;;
    "-m venv"*) mkdir -p .venv/bin && cp "$0" .venv/bin/python ;;
    "-m pip --version") ;;
    *) echo "$*" >> "$CALLS"
        case "$*" in
            *"-r requirements"*) [ -z "$PIP_FAILS" ] ;;
            *--index-url*) [ "$CPU_BUILD" = index ] && echo 2.13.0+cpu > .venv/torch ;;
            *--no-deps*) [ "$CPU_BUILD" = configured ] && echo 2.13.0+cpu > .venv/torch ;;
        esac ;;
esac
"""
STAND_INS = {
    "python3": PYTHON,
    "nvidia-smi": '[ -n "$GPU" ]',
    "uname": 'echo "${SYSTEM:-Linux}"',
    "chromium": "",
}


@pytest.fixture
def run(tmp_path):
    """Runs a script in a copy of the checkout. Gives the process, and what it asked Python to do."""
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for name in ("run.sh", "test.sh", "requirements.txt", "requirements-dev.txt"):
        shutil.copy(ROOT / name, tmp_path)
    stand_ins, calls = tmp_path / "stand ins", tmp_path / "calls"
    stand_ins.mkdir()
    for name, script in STAND_INS.items():
        (stand_ins / name).write_text(f"#!/bin/sh\n{script}\n")
        (stand_ins / name).chmod(0o755)

    def run(*command, **machine):
        calls.write_text("")
        path = f"{stand_ins}{os.pathsep}{os.environ['PATH']}"
        env = {"PATH": path, "PYTHON": "python3", "CALLS": str(calls), "CPU_BUILD": "configured", **machine}
        process = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        return process, calls.read_text().splitlines()

    return run


@pytest.mark.parametrize(("source", "attempts"), [("configured", 1), ("index", 2)])
def test_a_machine_without_a_gpu_gets_the_cpu_build_and_keeps_it(run, source, attempts):
    process, calls = run("scripts/setup.sh", CPU_BUILD=source)
    assert process.returncode == 0
    assert ["--index-url" in call for call in calls[:-1]] == [False, True][:attempts]
    assert "-r requirements.txt" in calls[-1]
    assert all(call.endswith("+cpu") for call in calls)


def test_an_unreachable_cpu_build_is_an_error_and_not_a_cuda_download(run):
    process, calls = run("scripts/setup.sh", CPU_BUILD="nowhere")
    assert process.returncode == 1
    assert "could not get torch" in process.stderr
    assert not any("requirements" in call for call in calls)


@pytest.mark.parametrize("machine", [{"GPU": "yes"}, {"SYSTEM": "Darwin"}])
def test_a_machine_with_a_gpu_gets_the_default_build(run, machine):
    assert run("scripts/setup.sh", **machine)[1] == ["-m pip install -r requirements.txt"]


def test_pip_runs_again_only_when_the_requirements_change(run, tmp_path):
    run("scripts/setup.sh", "--dev")
    assert run("scripts/setup.sh", "--dev")[1] == run("scripts/setup.sh")[1] == []
    (tmp_path / "requirements.txt").write_text("torch\n")
    assert len(run("scripts/setup.sh", "--dev")[1]) == 1


def test_a_failed_install_is_tried_again(run):
    assert run("scripts/setup.sh", PIP_FAILS="yes")[0].returncode == 1
    assert len(run("scripts/setup.sh")[1]) == 1


def test_an_old_python_is_told_which_version_is_needed(run, tmp_path):
    process, _ = run("scripts/setup.sh", TOO_OLD="yes")
    assert process.returncode == 1
    assert "Python 3.11 or newer" in process.stderr
    assert not (tmp_path / ".venv").exists()


def test_the_two_commands_set_up_and_pass_their_arguments_on(run):
    process, calls = run("./run.sh", "--port", "8000")
    assert calls[-1] == "./app.py --port 8000"
    assert process.stdout == "", "set-up must not write into a piped translation"
    _, calls = run("./test.sh", "-k", "masks")
    assert "-r requirements-dev.txt" in calls[0]
    assert calls[1:] == ["-m pytest -k masks"]
