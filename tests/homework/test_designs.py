"""Each file in designs/ is a right way to write some parts, under its own names.

Its docstring lists those parts. A comment `# bug NAME: «old» → «new»` puts one bug into the next line of code.
"""

import re
from pathlib import Path

import pytest

DESIGNS = {
    path.stem: path.read_text(encoding="utf-8") for path in sorted((Path(__file__).parent / "designs").glob("*.py"))
}
BUG = re.compile(r"# bug (\w+): «(.*)» → «(.*)»\n(?=((?:\s*#.*\n)*))")
BUGS = [
    pytest.param(name, bug, id=f"{name}-{bug[1]}", marks=[pytest.mark.full] * (index > 1))
    for name, text in DESIGNS.items()
    for index, bug in enumerate(BUG.finditer(text))
]


@pytest.fixture
def judged(check, tmp_path):
    """The verdicts on a model.py with this text, up to the one that names the bug `until`."""

    def judge(text, until=None):
        (path := tmp_path / "model.py").write_text(text, encoding="utf-8")
        return check(path, lambda verdict: verdict.status == "wrong" and until in verdict.keys).verdicts

    return judge


@pytest.mark.parametrize("name", DESIGNS)
def test_every_part_of_a_right_design_passes_and_nothing_is_called_wrong(judged, name):
    found = judged(DESIGNS[name])
    assert [each for each in found if each.status == "wrong"] == []
    parts = re.search(r'Parts: (.*?)"""', DESIGNS[name], re.DOTALL)[1].split()
    passed = {each.part for each in found if each.status == "right"}
    assert set(parts) <= passed, [each for each in found if each.part in set(parts) - passed]


@pytest.mark.parametrize(("name", "bug"), BUGS)
def test_a_bug_in_it_is_named(judged, name, bug):
    text, start = DESIGNS[name], bug.end(4)
    assert bug[2] in text[start:].partition("\n")[0]
    found = judged(text[:start] + text[start:].replace(bug[2], bug[3], 1), bug[1])
    assert bug[1] in {key for each in found if each.status == "wrong" for key in each.keys}, [
        (each.part, each.status, each.keys) for each in found if each.status != "right" and each.keys != ("not_found",)
    ]


def test_a_decoder_block_that_ignores_the_source_does_not_cost_the_encoder_its_mark(judged):
    found = judged(DESIGNS["whole_translator"].replace("(x, enc_out, ", "(x, x, ", 1))
    assert [each.part for each in found if each.status == "wrong"] == ["DecoderBlock"]
