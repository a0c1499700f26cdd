"""What the page and the docs promise of the committed weights."""

import hashlib
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from pydantic import TypeAdapter

import attention_lab as lab
from attention_lab.analysis.spread import clearest_head
from attention_lab.locales import messages
from attention_lab.model import BUNDLED
from attention_lab.runners.loading import BUNDLED_MODELS
from attention_lab.ui.serving.examples import EXAMPLES

SHIPPED = json.loads(EXAMPLES.read_bytes())
RELEASED_WEIGHTS = {
    "painter": "ed930d1ef41c",
    "translator": "625b89393cc6",
    "translator-2": "553503d0ba90",
    "classifier": "213f02b1496e",
}


@pytest.fixture(scope="module")
def models():
    return {name: lab.load(name, device="cpu", accelerate=True) for name in BUNDLED_MODELS}


def test_the_checkpoints_have_the_promised_size_and_a_card(models):
    config = models["translator"].config
    assert (config.d_model, config.n_heads) == (256, 8) and min(config.encoder_layers, config.decoder_layers) >= 3
    for name, model in models.items():
        parameters = sum(parameter.numel() for parameter in model.model.parameters())
        assert f"{parameters:,}" in (BUNDLED / name / "README.md").read_text(encoding="utf-8")
        assert (BUNDLED / name / "model.safetensors").stat().st_size < 2 * parameters + 20_000 < 50e6


@pytest.mark.parametrize(
    ("english", "german"),
    [
        ("I have seen the dog.", "Ich habe den Hund gesehen."),
        ("A dog runs.", "Ein Hund (rennt|läuft)."),
        ("The cat chased the dog.", "Die Katze (jagte|verfolgte) den Hund."),
        ("The dog chased the cat.", "Der Hund (jagte|verfolgte) die Katze."),
        (
            "She said that she would come tomorrow.",
            "Sie sagte, (dass sie morgen kommen (würde|werde)|sie (würde|werde) morgen kommen).",
        ),
    ],
)
@pytest.mark.parametrize("name", ["translator-2", "translator"])
def test_the_translators_are_right_however_the_sentence_is_typed(models, name, english, german):
    for typed in (english, english.lower().removesuffix("."), english + "\n"):
        assert re.fullmatch(german.replace(".", r"\."), models[name].run(typed).output), typed


@pytest.mark.parametrize(
    ("english", "german"),
    [
        ("Attention is all you need.", "Aufmerksamkeit ist alles"),
        ("Artificial intelligence will change the world.", "Künstliche Intelligenz"),
        ("The compiler found a bug in my function.", "Compiler.*Fehler.*Funktion"),
        ("My name is Oleksandr Shevchenko.", "Oleksandr Shevchenko"),
        ("My number is 0675529143.", "0675529143"),
        ("It costs 1,250 dollars.", r"1\.250 Dollar"),
        ("THE DOG IS SLEEPING.", "^Der Hund schläft.$"),
        ("I like tea. My sister has a red car. We will go home tomorrow.", r"Tee\. .*rotes Auto\. .*nach Hause"),
    ],
)
def test_the_default_translator_copes_with_a_students_own_sentence(models, english, german):
    assert re.search(german, models[BUNDLED_MODELS[0]].run(english).output)


def test_an_easy_token_is_near_certain_and_a_hard_sentence_gets_a_notice(models):
    easy, hard = map(models["translator-2"].run, ["I have seen the dog.", "Beleaguered bigwigs scoffed at the furore."])
    assert max(step.probability for step in easy.steps) > 0.99
    assert (list(easy.notices), list(hard.notices)) == ([], ["unsure"])


@pytest.mark.parametrize(("name", "start"), RELEASED_WEIGHTS.items())
def test_an_id_keeps_its_weights(name, start):
    """Stored links and lessons name their heads."""
    assert hashlib.sha256((BUNDLED / name / "model.safetensors").read_bytes()).hexdigest().startswith(start)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("The film was good.", "positive"),
        ("The film was not good.", "negative"),
        ("the film was not good", "negative"),
        ("good film", "positive"),
        ("bad film", "negative"),
        ("The story is slow, but the actors are wonderful.", "positive"),
        ("I really loved this book.", "positive"),
        ("What a boring waste of time.", "negative"),
    ],
)
def test_the_classifier_is_right_and_hears_not(models, text, label):
    assert models["classifier"].run(text).probabilities[label] > 0.7


@pytest.mark.parametrize("example", SHIPPED["edits"], ids=lambda example: example["id"])
def test_each_example_changes_the_answer_and_a_later_head(models, example):
    edits = TypeAdapter(lab.Intervention).validate_python(example["intervention"])
    model = models[example["model"]]
    run = model.run(example["text"], edits)
    assert run.output != run.before.output and "cut_off" not in run.notices
    assert lab.most_changed_head(run)
    shown = example["layer"], slice(None) if example["head"] is None else example["head"]
    assert (
        np.abs(run.attention[example["kind"]].weights - run.before.attention[example["kind"]].weights)[shown].max()
        > 0.05
    )
    # No near tie, which another machine's rounding could tip the other way.
    assert all(
        model.run(example["text"], replace(edits, temperature=edits.temperature * nudge)).output != run.before.output
        for nudge in (0.99, 1.01)
    )


def test_there_is_an_example_for_each_kind_of_edit():
    assert {f"try.{example['id']}" for example in SHIPPED["edits"]} == {k for k in messages() if k.startswith("try.")}
    edits = [example["intervention"] for example in SHIPPED["edits"]]
    assert {name for each in edits for name in each} == {
        "heads_off",
        "blocked",
        "hidden",
        "positions_off",
        "scaling",
        "temperature",
    }
    assert {len(each["heads_off"]) for each in edits if "heads_off" in each} == {1, 8}
    assert {stack for each in edits for stack in each.get("positions_off", [])} == {"encoder", "decoder"}


@pytest.mark.parametrize("name", BUNDLED_MODELS)
def test_the_two_orders_are_the_same_tokens_with_different_answers(models, name):
    first, second = (models[name].run(text) for text in SHIPPED["orders"][models[name].can.purpose])
    assert sorted(first.source.ids) == sorted(second.source.ids) and first.output != second.output


@pytest.mark.parametrize("name", ["translator", "classifier"])
def test_hard_text_reads_well_with_the_real_vocabulary(models, name):
    def words(text):
        weights, _, keys = lab.by_word(models[name].run(text).attention["encoder"])
        np.testing.assert_allclose(weights.sum(axis=-1), 1, atol=1e-5)
        return keys[1:-1]

    assert words("unbelievably Grüße 🙂") == ["unbelievably", "Grüße", "🙂"]
    assert words("I don’t like it…") == ["I", "don’t", "like", "it", "…"]
    assert words("2020 1 7") == ["2020", "1", "7"]
    assert "english_only" in models[name].run("Кіт женеться за собакою").notices


def test_a_sentences_clearest_head_links_its_words_to_their_translations(models):
    run = models[BUNDLED_MODELS[0]].run(SHIPPED["sentences"]["translator"][0])
    keys = run.attention["cross"].weights[clearest_head(run, "cross")].argmax(axis=-1)
    read = dict(zip(run.target.labels[1:], (run.source.labels[key] for key in keys), strict=True))
    assert (read["Ich"], read["Hund"], read["gesehen"]) == ("I", "dog", "seen")
