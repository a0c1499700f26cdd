"""The two long exercises, from the downloaded files to the model that the student trained."""

import runpy

import pytest
import torch

import attention_lab as lab
from attention_lab.homework.projects import trained
from attention_lab.homework.projects.assembly import examples
from attention_lab.homework.stubs import STUBS
from attention_lab.model import Config


@pytest.fixture
def filled(written, monkeypatch, tmp_path):
    """The definitions of a stub with the right answers in place of its blanks, and then these settings."""
    monkeypatch.syspath_prepend(tmp_path)

    def fill(number, **settings):
        path = written(number)
        stub = (STUBS / path.name).read_text(encoding="utf-8")
        path.write_text(stub.replace("def build(", f"{path.read_text()}\n\ndef build("), encoding="utf-8")
        torch.manual_seed(0)
        names = runpy.run_path(str(path))["main"].__globals__
        names.update(settings)
        return path, names

    return fill


def test_a_translator_passes_only_once_it_has_learned(filled, report, tmp_path):
    pairs = [(english, " ".join(words)) for english, words in examples()["translations"].items()]
    lines = [f"{english}\t{german}\tCC-BY\n" for english, german in pairs for _ in range(5)]
    (tmp_path / "deu.txt").write_text("".join(lines), "utf-8")
    path, names = filled(7, STEPS=2, BATCH=8)
    assert "to do your trained model" in report(path)
    names["main"]()
    assert "I like tea. →" in report(path)
    with pytest.raises(SystemExit, match="already there"):
        names["main"]()
    names["TRAINED"].unlink()
    names["STEPS"] = 50
    names["main"]()
    assert report(path).endswith("Every part is right.")
    module, tokenizer = names["build"]()
    run = lab.wrap(module, tokenizer).run("We are tired.")
    assert run.output == "wir müde" and run.attention["cross"].weights.shape[:2] == (2, 4)


def test_a_classifier_passes_only_once_it_has_learned_and_as_it_was_trained(filled, report, tmp_path):
    for copy in range(11):
        for number, (text, label) in enumerate(examples()["reviews"].items()):
            (folder := tmp_path / "aclImdb" / "train" / label[:3]).mkdir(parents=True, exist_ok=True)
            (folder / f"{copy}_{number}.txt").write_text(f"{text}<br />{copy}")
    path, names = filled(8, STEPS=40, BATCH=8)
    names["main"]()
    assert report(path).endswith("Every part is right.")
    assert set(names["build"]().run("A wonderful film.").probabilities) == {"negative", "positive"}

    model, tokenizer = trained.load(names["TRAINED"], names["Classifier"])
    config = Config(
        vocab_size=len(tokenizer),
        d_model=32,
        n_heads=2,
        d_ff=64,
        encoder_layers=1,
        decoder_layers=0,
        labels=names["LABELS"],
    )
    for factor, expected in ((-1, "backwards"), (-1e-3, "barely past guessing")):
        for parameter in model.output.parameters():
            parameter.data *= factor
        names["TRAINED"].unlink()
        trained.save(names["TRAINED"], model, config, tokenizer)
        assert expected in report(path)

    path.write_text(path.read_text("utf-8").replace("self.output", "self.last"), "utf-8")
    assert "not checked your trained model The weights in my-reviewer.safetensors do not fit" in report(path)
    names["TRAINED"].write_bytes(b"half")
    assert "not checked your trained model my-reviewer.safetensors does not load" in report(path)
