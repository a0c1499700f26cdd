"""A new family with a new type of answer is one file."""

import sys

import pytest
import torch
import transformers

import attention_lab as lab
from attention_lab.payloads.outcome import outcome
from attention_lab.runners import hf

FILE = """
from dataclasses import replace

from attention_lab.runners.answers import AnswerType
from attention_lab.runners.capabilities import Capabilities

from .bert import Bert


def choose(config, architecture):
    return NextSentence if architecture == "BertForNextSentencePrediction" else None


class Verdict(AnswerType):
    def rows(self, task):
        return [0]

    def label(self, task, choice):
        return ["follows", "does not follow"][choice]

    def fill(self, run, task, logits):
        return replace(run, output=self.label(task, int(logits[0].argmax())))


class NextSentence(Bert):
    maker, answers = "AutoModelForNextSentencePrediction", Verdict()
    can = Capabilities(purpose="order", answers="verdict", accepts=("pair",))

    def _forward(self, task, copies):
        return self._encoded(task, copies).logits[:, None]
"""
TEXT, PAIR = "The cat saw the dog.", "I like tea."


@pytest.fixture
def folder(tiny_hub, tmp_path, monkeypatch):
    (tmp_path / "next_sentence.py").write_text(FILE)
    monkeypatch.setattr(hf, "__path__", [*hf.__path__, str(tmp_path)])
    yield tiny_hub("BertForNextSentencePrediction")
    sys.modules.pop(f"{hf.__name__}.next_sentence", None)


def test_one_file_gives_a_model_its_answer_its_edits_and_its_measures(folder):
    model, tokenizer = lab.load(folder, "cpu"), transformers.AutoTokenizer.from_pretrained(folder)
    reference = transformers.BertForNextSentencePrediction.from_pretrained(folder)
    with torch.no_grad():
        logits = reference(**tokenizer(TEXT, PAIR, return_tensors="pt")).logits[0]
    run = model.run(TEXT, lab.Intervention(hidden=[lab.Key("encoder", 2)]), pair=PAIR, states=True)
    assert run.before.output == ["follows", "does not follow"][logits.argmax()]
    assert run.before.logits[0] == pytest.approx(logits.numpy(), abs=1e-5) != run.logits[0]
    assert "".join(part for part, _ in outcome(run)["after"]) == run.output
    assert lab.attribution(model, TEXT, pair=PAIR).total == pytest.approx(float(logits.diff().abs()), abs=1e-4)
    assert lab.logit_lens(model, TEXT, pair=PAIR).tokens[-1] == [run.before.output]
    assert lab.patching(model, TEXT, "The dog saw the cat.", pair=PAIR).heads["encoder"].any()
    assert all(lab.hiding_effects(model, TEXT, pair=PAIR).change)
