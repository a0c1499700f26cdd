import pytest
import sacrebleu
import torch

import attention_lab as lab
from attention_lab.cli import main
from attention_lab.model import listening, save_checkpoint
from attention_lab.training.learners.learner import Learner

PAIRS = [
    ("The cat chased the dog.", "Die Katze jagte den Kater."),
    ("The film was very good.", "Der Film war sehr gut."),
    ("A dog runs.", "Ein Hund rennt."),
]


@pytest.fixture
def evaluate(tmp_path, capsys):
    def evaluate(runner, rows, *flags):
        save_checkpoint(tmp_path, runner.model, runner.tokenizer)
        (tmp_path / "test.tsv").write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
        status = main(["evaluate", "--device", "cpu", "--model", str(tmp_path), str(tmp_path / "test.tsv"), *flags])
        return status, *capsys.readouterr()

    return evaluate


def test_a_translator_gets_sacrebleus_scores_on_the_rows_that_fit(evaluate, tiny_translating, tmp_path):
    status, out, _ = evaluate(tiny_translating, [*PAIRS, ("A dog runs. " * 60, "Ein Hund.")])
    model = lab.load(tmp_path, "cpu")
    scored = [model.run(source).output for source, _ in PAIRS], [[target for _, target in PAIRS]]
    bleu, chrf = sacrebleu.corpus_bleu(*scored).score, sacrebleu.corpus_chrf(*scored).score
    assert status == 0 and 0 < bleu < 100
    assert out.splitlines() == [
        "Examples: 3. Left out for being over the limit of 128 tokens: 1.",
        f"BLEU {bleu:.1f}, chrF {chrf:.1f}",
    ]


def test_capitals_are_read_as_the_page_reads_them(evaluate, tiny_translating, tmp_path):
    shouted = [(source.upper(), target) for source, target in PAIRS]
    as_typed = evaluate(tiny_translating, shouted)[1]
    (tmp_path / "limits.json").write_text('{"format_version": 1, "lower_capitals": true}')
    lowered, model = evaluate(tiny_translating, shouted)[1], lab.load(tmp_path, "cpu")
    chrf = sacrebleu.corpus_chrf([model.run(text).output for text, _ in shouted], [[each for _, each in PAIRS]])
    assert f"chrF {chrf.score:.1f}" in lowered != as_typed


def test_a_header_that_names_the_languages_is_read_in_the_models_direction(evaluate, tiny_translating):
    backwards = [("German", "English"), *(pair[::-1] for pair in PAIRS)]
    assert evaluate(tiny_translating, backwards)[:2] == evaluate(tiny_translating, PAIRS)[:2]


def test_a_classifier_gets_its_accuracy_and_a_row_for_each_right_label(evaluate, tiny_classifying, monkeypatch):
    def positive_if_it_says_good(self, sources):
        return torch.tensor([[0.5, "good" in self.tokenizer.decode(source)] for source in sources])

    monkeypatch.setattr(Learner, "label_logits", positive_if_it_says_good)
    rows = [(f"The film was good {n}.", "positive") for n in range(4)] + [("I like it.", "Positive")]
    rows += [("It was not good.", "negative"), ("No good.", "negative"), ("It was bad. " * 60 + "good", "negative")]
    assert evaluate(tiny_classifying, rows)[1].splitlines() == [
        "Examples: 8. Shortened to the limit of 128 tokens: 1.",
        "Accuracy 62.5%",
        "right \\ answered  negative  positive",
        "        negative         1         2",
        "        positive         1         4",
    ]


def test_an_unknown_label_is_reported_with_its_line(evaluate, tiny_classifying):
    rows = [("Good.", "positive"), ("Hm.", "neutral"), ("Bad.", "negative")]
    status, out, err = evaluate(tiny_classifying, rows)
    assert (status, out) == (2, "") and "line 2: the model has no label 'neutral'" in err
    status, out, err = evaluate(tiny_classifying, rows, "--skip-bad-rows")
    assert status == 0 and "Examples: 2." in out and "left out: 1" in err


def test_the_model_must_be_named(capsys):
    assert main(["evaluate", "test.tsv"]) == 2
    assert "--model" in capsys.readouterr().err


def test_a_model_that_answers_with_a_number_is_refused(tiny_hub, capsys):
    assert main(["evaluate", "--model", str(tiny_hub("BertForSequenceClassification", num_labels=1)), "test.tsv"]) == 2
    assert "a number, not a label" in capsys.readouterr().err


def test_an_edit_is_scored_as_runs_with_that_edit_are(evaluate, tiny_translating, tmp_path):
    flags = "--off", "cross.0", "encoder.1.2", "--edit", '{"parts_off": [{"kind": "encoder", "name": "feed"}]}'
    _, out, _ = evaluate(tiny_translating, PAIRS, *flags)
    off = [lab.Head("cross", 0), lab.Head("encoder", 1, 2)]
    edit = lab.Intervention(heads_off=off, parts_off=[lab.Part("encoder", "feed")])
    runs = lab.load(tmp_path, "cpu").run_many([source for source, _ in PAIRS], edit)
    chrf = sacrebleu.corpus_chrf([run.output for run in runs], [[target for _, target in PAIRS]]).score
    assert out.endswith(f"chrF {chrf:.1f}\n") and out != evaluate(tiny_translating, PAIRS)[1]


def test_pruning_scores_the_model_without_its_least_important_heads(evaluate, tiny_translating, tmp_path):
    status, out, err = evaluate(tiny_translating, PAIRS, "--prune", str(tmp_path / "plot.html"))
    table = {int(line.split()[0]): line.split()[1:] for line in out.splitlines()[4:-1]}
    model, (sources, targets) = lab.load(tmp_path, "cpu"), zip(*PAIRS, strict=True)
    for column, curve in enumerate(lab.prune(model, sources, target=targets)):
        written = [run.output for run in model.run_many(sources, lab.Intervention(heads_off=curve.order[:12]))]
        assert table[12][column] == f"{sacrebleu.corpus_bleu(written, [targets]).score:.1f}"
    assert (status, min(table), max(table)) == (0, 0, 24) and "100%" in err
    assert "Random order" in (tmp_path / "plot.html").read_text(encoding="utf-8")


def test_a_hugging_face_classifier_is_scored_with_an_edit_in_padded_batches(tiny_hub):
    from attention_lab.training.ablation import file_editor
    from attention_lab.training.learners.starting import saved_learner

    learner = saved_learner(str(tiny_hub("BertForSequenceClassification")), "cpu")
    edit, runner, texts = lab.Intervention(heads_off=[lab.Head("encoder", 0, 1)]), learner.tapped(), [*dict(PAIRS)]
    with listening(file_editor(runner, edit)):
        found = learner.label_logits([*map(learner.encode, texts)])
    torch.testing.assert_close(found, torch.cat([torch.tensor(runner.run(t, edit, states=True).logits) for t in texts]))


def test_pruning_a_hugging_face_classifier_reaches_its_heads(tiny_hub, monkeypatch):
    from attention_lab.training.ablation import pruned_scores
    from attention_lab.training.learners.starting import saved_learner

    learner = saved_learner(str(tiny_hub("BertForSequenceClassification")), "cpu")
    label_logits, seen, pairs = learner.label_logits, [], [(text, learner.labels[0]) for text, _ in PAIRS]
    monkeypatch.setattr(learner, "label_logits", lambda sources: seen.append(label_logits(sources)) or seen[-1])
    pruned_scores(learner, pairs, lab.Intervention(), seed=0)
    # With every head off, the first token reads nothing of the text.
    assert not torch.allclose(seen[0][0], seen[0][1], atol=1e-7)
    torch.testing.assert_close(seen[-1][0], seen[-1][1], atol=1e-7, rtol=0)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--off", "0.3"], "encoder, decoder, cross"),
        (["--off", "encoder"], "does not name a head"),
        (["--off", "encoder.9"], "no layer 9"),
        (["--edit", '{"scalling": false}'], "scalling"),
        (["--edit", '{"hidden": [{"stack": "encoder", "position": 1}]}'], "belong to one text"),
        (["--prune", "test.tsv"], "must end in .html"),
    ],
)
def test_an_edit_that_does_not_fit_is_refused_before_any_scoring(evaluate, tiny_translating, flags, message):
    status, out, err = evaluate(tiny_translating, PAIRS, *flags)
    assert (status, out) == (2, "") and message in err


def test_the_plot_replaces_a_file_only_when_told_to(evaluate, tiny_classifying, tmp_path):
    rows, plot = [("Good.", "positive"), ("Bad.", "negative")], tmp_path / "plot.html"
    plot.write_text("mine")
    status, out, err = evaluate(tiny_classifying, rows, "--prune", str(plot))
    assert (status, out, plot.read_text()) == (2, "", "mine") and "--overwrite" in err
    assert evaluate(tiny_classifying, rows, "--prune", str(plot), "--overwrite")[0] == 0
    assert "Random order" in plot.read_text(encoding="utf-8")
