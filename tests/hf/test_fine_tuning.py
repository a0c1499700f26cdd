from contextlib import closing

import pytest
import torch
from safetensors.torch import load_file

import attention_lab as lab
from attention_lab.cli import main
from attention_lab.training.job import Job
from attention_lab.training.settings import Settings

ROWS = [("I like tea", "DRINK"), ("good tea", "DRINK"), ("The dog runs", "pet"), ("The cat saw the dog " * 9, "pet")]


@pytest.fixture
def data(tmp_path):
    (tmp_path / "rows.tsv").write_text("".join(f"{text}\t{label}\n" for text, label in ROWS))
    return tmp_path / "rows.tsv"


def test_a_fine_tuned_model_learns_is_scored_and_opens_in_the_lab(tiny_hub, data, tmp_path, capsys):
    start, out = str(tiny_hub("BertForMaskedLM")), str(tmp_path / "mine")
    flags = ["--from", start, "--out", out, "--rate", "0.003", "--steps", "60", "--max-length", "16"]
    assert main(["train", "classifier", str(data), *flags, "--device", "cpu"]) == 0
    assert main(["evaluate", "--model", out, str(data)]) == 0
    said = capsys.readouterr().out
    assert "adamw" in said and "Accuracy 100.0%" in said and said.count("limit of 16 tokens: 1") == 2
    model = lab.load(out, "cpu")
    assert [model.run(text).output for text, _ in ROWS[:3]] == ["DRINK", "DRINK", "pet"]


def test_the_usual_recipe_is_adamw_at_2e_5_and_a_resumed_run_equals_an_unbroken_one(tiny_hub, data, tmp_path):
    def train(folder, stop_after=99, resume=False):
        start = str(tiny_hub("DistilBertForSequenceClassification"))
        settings = Settings(task="classifier", start=start, steps=4, save_every=2)
        job = Job(settings, [data], folder, device="cpu", again="resume" if resume else None)
        assert (job.recipe.optimiser, job.recipe.rate) == ("adamw", 2e-5)
        with closing(job.train()) as steps:
            next((progress for progress in steps if progress.step == stop_after), None)
        return load_file(folder / "model.safetensors")

    train(tmp_path / "stopped", stop_after=3)
    torch.testing.assert_close(train(tmp_path / "stopped", resume=True), train(tmp_path / "whole"), atol=0, rtol=0)


@pytest.mark.parametrize(
    ("task", "architecture", "message"),
    [("classifier", "GPT2LMHeadModel", "BERT family"), ("translator", "BertForMaskedLM", "only as classifiers")],
)
def test_what_cannot_be_fine_tuned_is_refused(tiny_hub, data, tmp_path, capsys, task, architecture, message):
    assert main(["train", task, str(data), "--from", str(tiny_hub(architecture)), "--out", str(tmp_path / "out")]) == 2
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()
