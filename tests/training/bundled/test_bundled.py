import gzip
from functools import partial
from itertools import islice

import pytest
import torch

import attention_lab as lab
from attention_lab.model import Config, decoding
from attention_lab.training import replay
from attention_lab.training.bundled import __main__ as command
from attention_lab.training.bundled import corpora, scoring
from attention_lab.training.bundled import recipes as bundled
from attention_lab.training.replay import read_replay
from attention_lab.training.settings import Recipe

CPU, TWO_STEPS = torch.device("cpu"), Recipe(steps=2, warm_up=1, save_every=1)
PAIRS = "I like tea.\tIch mag Tee.\nA dog runs home.\tEin Hund läuft heim.\n"
REVIEWS = "The film was good.\tpositive\nThe film was bad.\tnegative\n"
LEAKED = ["The film does n't work , alas", "N't work", "alas", "A JOY"]
TAUGHT = {
    "The film was good.": "Der Film war gut.",
    "We raise the taxes.": "Wir.",
    "A dog runs home.": "Ein Hund geht.",
}


@pytest.fixture
def given(tmp_path, monkeypatch):
    files = {
        **{f"{name}.{part}": PAIRS for name in ("tatoeba", "multi30k") for part in ("train", "valid", "test")},
        **dict.fromkeys(["sst2.train", "imdb.train"], REVIEWS),
        "sst2.valid": "The film doesn't work, alas.\tnegative\nA joy.\tpositive\n",
        "sst2.phrases": REVIEWS + "".join(f"{phrase}\tnegative\n" for phrase in ["The film", *LEAKED]),
    }
    for name, rows in files.items():
        (tmp_path / f"{name}.tsv.gz").write_bytes(gzip.compress(rows.encode()))
    sizes = {"d_model": 16, "n_heads": 2, "d_ff": 16, "encoder_layers": 1, "decoder_layers": 1, "max_length": 32}
    monkeypatch.setattr(bundled, "Config", partial(Config, **sizes))
    # Plots, and an untrained model's endless translations, would take most of the time.
    monkeypatch.setattr(replay, "loss_curves", str)
    monkeypatch.setattr(replay, "standalone_html", str)
    monkeypatch.setattr(decoding, "length_limit", lambda *_: 3)
    monkeypatch.setattr(bundled, "WATCHED", [("tea", "Tee")])
    monkeypatch.setattr(corpora, "positive_shares", lambda texts: [float("good" in text) for text in texts])
    monkeypatch.setattr(corpora, "teacher_translations", lambda texts, _: [TAUGHT[text] for text in texts])
    monkeypatch.setattr(corpora, "debates", lambda _: [("I agree.", "Ich stimme zu.")])
    monkeypatch.setattr(corpora, "dictionary_examples", lambda _: ["A dog runs home."])
    monkeypatch.setattr(corpora, "speeches", lambda _: ["We raise the taxes."])
    return corpora.Corpora(tmp_path, tmp_path / "runs")


def test_both_models_are_rebuilt_from_a_stopped_run_and_scored(given):
    stopped = bundled.train_translator(given, CPU, TWO_STEPS)
    assert next(stopped).step == 1
    stopped.close()
    assert [progress.step for progress in bundled.train_translator(given, CPU, TWO_STEPS)] == [2]
    assert [frame["step"] for frame in read_replay(given.runs / "translator")["frames"]] == [0, 1, 2]

    assert [progress.step for progress in bundled.train_classifier(given, CPU, TWO_STEPS)] == [1, 2]
    translator, classifier = (lab.load(given.runs / name, "cpu") for name in ("translator", "classifier"))
    assert classifier.run("tea").output in bundled.LABELS
    tables = [runner.model.embedding.table.weight for runner in (translator, classifier)]
    torch.testing.assert_close(*tables, atol=0.02, rtol=0)
    assert not torch.equal(*tables)

    lines = list(scoring.model_scores(given, CPU))
    assert ["BLEU" in line for line in lines] == [True, True, True, False] and "Accuracy" in lines[3]


def test_distilling_leaves_out_test_sentences_and_answers_of_the_wrong_length(given):
    assert given.wider_pairs() == [("I agree.", "Ich stimme zu."), ("The film was good.", "Der Film war gut.")]


def test_the_classifier_learns_from_no_part_of_a_validation_sentence(given, monkeypatch):
    learned = set()
    monkeypatch.setattr(bundled, "as_typed", lambda text, _: learned.add(text) or text)
    monkeypatch.setattr(corpora, "sentences_to_label", lambda *_: ["A joy.", "I like tea."])
    list(bundled.train_translator(given, CPU, TWO_STEPS))
    list(bundled.train_classifier(given, CPU, TWO_STEPS))
    assert learned == {"The film was good.", "The film was bad.", "The film", "I like tea."}


def test_each_teacher_is_asked_once(given, monkeypatch):
    labels, pairs = given.teacher_labels(), given.wider_pairs()
    assert {("The film was good.", 1.0), ("The film was bad.", 0.0)} <= set(labels)
    monkeypatch.delattr(corpora, "positive_shares")
    monkeypatch.delattr(corpora, "teacher_translations")
    assert (given.teacher_labels(), given.wider_pairs()) == (labels, pairs)


def test_translator_2_goes_on_from_the_translator_and_resumes_as_if_never_stopped(given, monkeypatch, tmp_path):
    list(bundled.train_translator(given, CPU, TWO_STEPS))
    monkeypatch.setattr(bundled, "BUNDLED", given.runs)
    for name in ("ntrex.valid", "ntrex.test", "wider.train"):
        (given.data / f"{name}.tsv.gz").write_bytes(gzip.compress(6 * PAIRS.encode()))
    straight, stopped = (corpora.Corpora(given.data, tmp_path / name) for name in ("straight", "stopped"))
    monkeypatch.setattr(bundled, "news_pairs", lambda: [("Tom won.", "Tom gewann.")])
    rounds = TWO_STEPS, TWO_STEPS
    assert [each.step for each in bundled.train_translator_2(straight, CPU, rounds)] == [1, 2, 1, 2]
    next(bundled.train_translator_2(stopped, CPU, rounds))
    list(islice(bundled.train_translator_2(stopped, CPU, rounds), 2))
    assert [each.step for each in bundled.train_translator_2(stopped, CPU, rounds)] == [2]
    folders = given.runs / "translator", straight.runs / "translator-2", stopped.runs / "translator-2"
    start, first, second = ((folder / "model.safetensors").read_bytes()[-5000:] for folder in folders)
    assert start != first == second
    assert ["unsure" in line for line in scoring.model_scores(straight, CPU)].count(True) == 2


def test_without_a_wider_corpus_one_is_made_and_has_no_test_sentence(given, monkeypatch):
    for name in ("ntrex.valid", "ntrex.test"):
        (given.data / f"{name}.tsv.gz").write_bytes(gzip.compress(b"Prices rose.\tDie Preise stiegen.\n"))
    monkeypatch.setattr(
        corpora, "chosen_english", lambda *_: ["Prices rose.", "A dog runs home.", "We raise the taxes."]
    )
    monkeypatch.setattr(corpora, "written_english", lambda: ["The film was good."])
    monkeypatch.setattr(corpora, "teacher_translations", lambda texts, *_: [TAUGHT[text] for text in texts])
    assert given.taught_pairs() == [("The film was good.", "Der Film war gut.")]


def test_the_threshold_parts_poor_translations_from_good_ones():
    judged = [(0.2, False), (0.3, False), (0.404, False), (0.5, True), (0.6, True), (0.7, False), (0.9, True)]
    assert scoring.unsure_threshold(judged) == 0.41
    assert scoring.notice_report(judged, 0.55) == "4 notices in 7, 3 of them on one of the 4 poor translations"


@pytest.mark.parametrize(("job", "name"), [("painter", "painter/config.json"), ("glosses", command.WORD_LIST.name)])
def test_a_rebuild_replaces_no_finished_work(tmp_path, monkeypatch, job, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    monkeypatch.setattr("sys.argv", ["bundled", job, "data", str(tmp_path), "--device", "cpu"])
    with pytest.raises(SystemExit, match="Choose another"):
        command.main()
    assert [path.read_text() for path in tmp_path.rglob("*.*")] == ["mine"]
