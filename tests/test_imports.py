"""Imports point one way: ui, cli → figures, training, experiments → analysis, runners → model."""

import ast
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "attention_lab"
SHIM = PACKAGE / "model.py"
LAYERS = [
    {"model"},
    {"locales", "bounds", "lessons"},
    {"runs", "writing", "shells", "progress", "versions"},
    {"analysis", "runners"},
    {"figures", "payloads", "training", "experiments", "homework", "exports", "diagnosis"},
    {"__init__"},
    {"ui", "cli", "commands"},
]
HEIGHT = {part: height for height, layer in enumerate(LAYERS) for part in layer}
LAZY_SERVE = ("__init__", "attention_lab.ui.web.server.serve")
"""The one import that points up. It happens only when someone asks for `lab.serve`."""


def imports(source, package):
    """The full name of everything imported, inside functions too."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names |= {f"{module}.{alias.name}" for alias in node.names}
    return names


@cache
def imports_of(path):
    return imports(path.read_bytes(), ".".join(path.relative_to(ROOT).parent.parts))


def libraries_of(path):
    return {name.split(".")[0] for name in imports_of(path)}


def part_of(name):
    second = [*name.split("."), ""][1]
    return second if second in HEIGHT else "__init__"


def files(folder):
    return sorted(set(folder.rglob("*.py")) - {SHIM})


@pytest.fixture(scope="module")
def edges():
    """For each import between two parts of the package: the file, its part and the part imported."""
    return [
        (path, own, part_of(name))
        for path in files(PACKAGE)
        for own in [path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
        for name in imports_of(path)
        if name.split(".")[0] == "attention_lab" and part_of(name) != own and (own, name) != LAZY_SERVE
    ]


def test_relative_and_late_imports_are_seen():
    source = "from .. import ui\nfrom .heat import draw\ndef late():\n    import torch.nn"
    assert imports(source, "attention_lab.figures") == {
        "attention_lab.ui",
        "attention_lab.figures.heat.draw",
        "torch.nn",
    }


def test_every_part_of_the_package_has_a_layer():
    assert {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in files(PACKAGE)} <= set(HEIGHT)


def test_no_part_imports_from_a_higher_layer(edges):
    assert not [f"{path} imports {other}" for path, own, other in edges if HEIGHT[other] > HEIGHT[own]]


def test_parts_of_one_layer_do_not_import_each_other_in_a_circle(edges):
    graph = TopologicalSorter()
    for _, own, other in edges:
        graph.add(own, other)
    graph.prepare()


def test_a_request_goes_one_way_through_the_server():
    order = ["web", "tabs", "serving", "scene", "refusals", "__init__"]
    for path in files(PACKAGE / "ui"):
        own = path.relative_to(PACKAGE / "ui").parts[0].removesuffix(".py")
        imported = {name.split(".")[2] for name in imports_of(path) if name.startswith("attention_lab.ui.")}
        assert imported <= set(order[order.index(own) :]), path


def test_the_model_imports_nothing_of_ours():
    allowed = {"model", "torch", "jaxtyping", "sentencepiece", "safetensors", *sys.stdlib_module_names}
    for path in files(ROOT / "model"):
        assert libraries_of(path) <= allowed, path


FIRST_SCREEN = """
import sys, urllib.request, attention_lab as lab
assert "serve" in lab.__all__ and not hasattr(lab, "nonsense")
assert not {"gradio", "attention_lab.ui"} & set(sys.modules)
import attention_lab.cli
model = lab.load("translator-2", accelerate=True)
server = lab.serve(model, block=False)
urllib.request.build_opener(urllib.request.ProxyHandler({})).open(server.url).read()
model.run("I see the dog.")
server.stop()
assert "transformers" not in sys.modules
"""


def test_the_package_imports_without_the_server_and_the_first_screen_needs_no_transformers():
    process = subprocess.run([sys.executable, "-c", FIRST_SCREEN], cwd=ROOT, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr


def test_a_run_is_plain_data():
    for path in files(PACKAGE / "runs"):
        assert "torch" not in libraries_of(path), path
        from_model = {name.rpartition(".")[2] for name in imports_of(path) if name.startswith("attention_lab.model")}
        assert from_model <= {"InputError", "Token"}, path


def test_figures_need_neither_gradio_nor_torch():
    assert not [path for path in files(PACKAGE / "figures") if libraries_of(path) & {"gradio", "torch"}]


def test_nothing_imports_the_model_by_the_name_that_a_wheel_lacks():
    paths = [*ROOT.glob("*.py"), *files(PACKAGE), *files(ROOT / "tests"), *files(ROOT / "benchmarks")]
    assert not [path for path in paths if "model" in libraries_of(path)]
    # Read as if it had another name, model/ shows which of its own imports are not relative.
    for path in files(ROOT / "model"):
        assert "model" not in {name.split(".")[0] for name in imports(path.read_bytes(), "installed")}, path


def test_no_two_types_have_one_name():
    defined = r"(?m)^(?:class (?=[A-Z])(\w+)|([A-Z][a-z]\w*) = (?!TypeVar))"
    texts = (path.read_text("utf-8") for path in [*files(PACKAGE), *files(ROOT / "model")])
    names = Counter("".join(found) for text in texts for found in re.findall(defined, text))
    assert names["Run"] == 1 and [name for name, count in names.items() if count > 1] == []
