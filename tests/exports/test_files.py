import csv
import io

import numpy as np
import pytest
import torch

import attention_lab as lab
from attention_lab.cli import main
from attention_lab.exports import page, tables

TOKENS = ["=1+1", 'a "b", c', "-2", "Grüße"]
WEIGHTS = torch.rand(2, 3, 4, 4, generator=torch.Generator().manual_seed(0)).softmax(dim=-1)


def test_csv_has_every_weight_exactly_and_formulas_stay_text(tmp_path):
    lab.save(lab.show(WEIGHTS, TOKENS), tmp_path / "w.CSV")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "w.CSV").read_text("utf-8-sig"))))
    assert [row["key_token"] for row in rows[:4]] == ["'=1+1", 'a "b", c', "'-2", "Grüße"]
    assert len(rows) == WEIGHTS.numel()
    for row in rows:
        assert np.float32(row["weight"]) == WEIGHTS[*(int(row[axis]) for axis in ("layer", "head", "query", "key"))]


def test_npz_opens_without_pickle(tiny_translating, tmp_path):
    lab.save(run := tiny_translating.run("I like tea."), tmp_path / "w.npz")
    saved = np.load(tmp_path / "w.npz", allow_pickle=False)
    assert (saved["output"], saved["format_version"]) == (run.output, 1)
    for kind, attention in run.attention.items():
        np.testing.assert_array_equal(saved[f"{kind}_weights"], attention.weights)
        np.testing.assert_array_equal(saved[f"{kind}_mask"], attention.mask)
        assert saved[f"{kind}_query_tokens"].tolist() == attention.query_tokens


@pytest.mark.parametrize(
    ("given", "shape"),
    [
        (WEIGHTS.bfloat16().requires_grad_(), (2, 3)),
        (tuple(WEIGHTS[:, None]), (2, 3)),
        (WEIGHTS[0].numpy(), (1, 3)),
        (WEIGHTS[0, 0].tolist(), (1, 1)),
    ],
    ids=["tensor", "attentions", "heads", "list"],
)
def test_show_takes_the_usual_forms(given, shape):
    weights = lab.show(given, TOKENS).attention["encoder"].weights
    np.testing.assert_allclose(weights, WEIGHTS[: shape[0], : shape[1]], atol=0.01)


@pytest.mark.parametrize(
    ("given", "tokens", "message"),
    [
        (WEIGHTS, TOKENS[:3], r"shape \[2, 3, 4, 4\].*\[layer, head, 3, 3\]"),
        ((WEIGHTS, WEIGHTS), TOKENS, "From a batch"),
        ((WEIGHTS[0], WEIGHTS[0, :2]), TOKENS, "same shape"),
        (None, TOKENS, "eager"),
        ((None, None), TOKENS, "eager"),
        (WEIGHTS.log(), TOKENS, "softmax"),
        (WEIGHTS * torch.nan, TOKENS, "from 0 to 1"),
        (WEIGHTS, "abcd", "list of str"),
        (WEIGHTS, [1, 2, 3, 4], "list of str"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_show_says_what_it_expected(given, tokens, message):
    with pytest.raises(lab.InputError, match=message):
        lab.show(given, tokens)


@pytest.mark.parametrize(
    ("name", "message"),
    [("w.pdf", r"\.html, \.csv, \.npz"), ("no/w.npz", "cannot be written"), ("w.csv", "npz"), ("w.html", "npz")],
)
def test_what_cannot_be_saved_gets_a_message_and_no_file(tmp_path, monkeypatch, name, message):
    monkeypatch.setattr(tables, "MOST_CSV_ROWS", 10)
    monkeypatch.setattr(page, "MOST_WEIGHTS", 10)
    with pytest.raises(lab.InputError, match=message):
        lab.save(lab.show(WEIGHTS, TOKENS), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_the_command_never_overwrites_unasked(tmp_path, capsys):
    command = ["export", "I like tea.", "--model", "translator", "--out", str(tmp_path / "w.npz")]
    assert [main(command), main([*command, "--target", "Tee"])] == [0, 2] and "--overwrite" in capsys.readouterr().err
    assert np.load(tmp_path / "w.npz")["output"] == lab.load("translator").run("I like tea.").output
    assert main([*command, "--target", "Tee", "--overwrite"]) == 0 and np.load(tmp_path / "w.npz")["output"] == "Tee"


def test_python_never_overwrites_unasked(tmp_path):
    (path := tmp_path / "w.csv").write_text("mine")
    with pytest.raises(lab.InputError, match="overwrite=True"):
        lab.save(lab.show(WEIGHTS, TOKENS), path)
    assert path.read_text() == "mine"
    lab.save(lab.show(WEIGHTS, TOKENS), path, overwrite=True)
    assert "query_token" in path.read_text("utf-8")
