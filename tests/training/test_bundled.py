import gzip
import json
from functools import partial

import pytest
import torch

import attention_lab as lab
from attention_lab.model import Config
from attention_lab.training import bundled
from attention_lab.training.loop import Recipe

CPU, TWO_STEPS = torch.device("cpu"), Recipe(steps=2, warm_up=1, save_every=1)
PAIRS = "I like tea.\tIch mag Tee.\nA dog runs.\tEin Hund läuft.\n"
REVIEWS = "The film was good.\tpositive\nThe film was bad.\tnegative\n"


@pytest.fixture
def data(tmp_path, monkeypatch):
    corpora = {
        **dict.fromkeys(["tatoeba.train", "tatoeba.test", "multi30k.train", "multi30k.test"], PAIRS),
        **dict.fromkeys(["sst2.train", "sst2.phrases", "sst2.valid", "imdb.train"], REVIEWS),
    }
    for name, rows in corpora.items():
        (tmp_path / f"{name}.tsv.gz").write_bytes(gzip.compress(rows.encode()))
    sizes = {"d_model": 16, "n_heads": 2, "d_ff": 16, "encoder_layers": 1, "decoder_layers": 1, "max_length": 24}
    monkeypatch.setattr(bundled, "Config", partial(Config, **sizes))
    monkeypatch.setattr(bundled, "PROBES", [("tea", "Tee")])
    monkeypatch.setattr(bundled, "positive_shares", lambda texts: [float("good" in text) for text in texts])
    return tmp_path


def test_both_models_are_rebuilt_from_a_stopped_run_and_scored(data):
    runs = data / "runs"
    stopped = bundled.train_translator(data, runs, CPU, TWO_STEPS)
    assert next(stopped).step == 1
    stopped.close()
    assert [progress.step for progress in bundled.train_translator(data, runs, CPU, TWO_STEPS)] == [2]
    frames = json.loads((runs / "translator" / "replay.json").read_bytes())["frames"]
    assert [frame["step"] for frame in frames] == [0, 2]

    assert [progress.step for progress in bundled.train_classifier(data, runs, CPU, TWO_STEPS)] == [1, 2]
    translator, classifier = (lab.load(runs / name, "cpu") for name in ("translator", "classifier"))
    assert classifier.run("tea").output in bundled.LABELS
    tables = [runner.model.embedding.table.weight for runner in (translator, classifier)]
    torch.testing.assert_close(*tables, atol=0.02, rtol=0)
    assert not torch.equal(*tables)

    lines = list(bundled.scores(data, runs, CPU))
    assert ["BLEU" in line for line in lines] == [True, True, True, False] and "accuracy" in lines[3]


def test_the_teacher_is_asked_once(data, monkeypatch):
    labels = bundled.teacher_labels(data, data)
    assert {("The film was good.", 1.0), ("The film was bad.", 0.0)} <= set(labels)
    monkeypatch.delattr(bundled, "positive_shares")
    assert bundled.teacher_labels(data, data) == labels
