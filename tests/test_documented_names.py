"""A program that follows the docs keeps working, so every name that they show must resolve."""

import re
from pathlib import Path
from pkgutil import resolve_name

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", "model/README.md", "docs/*.md", "checkpoints/*/README.md", "examples/*.*", "exercises/*.*"]


def shown_names(text):
    names = {f"attention_lab{path}" for path in re.findall(r"(?<![\w./-])(?:attention_)?lab((?:\.[A-Za-z]\w*)+)", text)}
    for module, imported in re.findall(r"from (attention_lab[\w.]*) import (\([^)]*\)|[\w, ]+)", text):
        names |= {f"{module}.{name.split()[0]}" for name in imported.strip("()").split(",") if name.strip()}
    return names


def resolves(name):
    try:
        resolve_name(name)
    except (ImportError, AttributeError):
        return False
    return True


def test_every_dotted_name_and_import_that_the_docs_show_resolves():
    pages = [page for pattern in PAGES for page in ROOT.glob(pattern)]
    shown = {name: page.name for page in pages for name in shown_names(page.read_text("utf-8"))}
    assert {"attention_lab.load", "attention_lab.training.bundled"} <= set(shown)
    assert {name: page for name, page in shown.items() if not resolves(name)} == {}
