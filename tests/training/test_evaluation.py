import pytest
import sacrebleu

from attention_lab.training import evaluation
from attention_lab.training.data.examples import fit
from attention_lab.training.evaluation import answers, mean_loss, scores
from attention_lab.training.learners.learner import Learner

PAIRS = [
    ("The cat chased the dog.", "Die Katze jagte den Kater."),
    ("I like tea.", "Ich mag Tee."),
    ("The film was very good.", "Der Film war sehr gut."),
    ("A dog runs.", "Ein Hund rennt."),
]


@pytest.fixture(autouse=True)
def several_batches(monkeypatch):
    monkeypatch.setattr(evaluation, "TOKENS_AT_ONCE", 40)


def test_scores_are_those_of_translating_one_sentence_at_a_time(tiny_translating):
    written, references = [tiny_translating.run(source).output for source, _ in PAIRS], [[t for _, t in PAIRS]]
    expected = {"BLEU": sacrebleu.corpus_bleu(written, references), "chrF": sacrebleu.corpus_chrf(written, references)}
    found = scores(answers(Learner(tiny_translating.model, tiny_translating.tokenizer), PAIRS), PAIRS)
    assert found == pytest.approx({name: each.score for name, each in expected.items()})
    assert 0 < found["BLEU"] < 100


def test_accuracy_counts_every_example_across_batches(tiny_classifying):
    other = {"negative": "positive", "positive": "negative"}
    right = [(text, tiny_classifying.run(text).output) for text in ("The film was not good.", "tea", "I like tea")]
    pairs = right * 4 + [(text, other[label]) for text, label in right]
    given = answers(Learner(tiny_classifying.model, tiny_classifying.tokenizer), pairs)
    assert scores(given, pairs, labelled=True) == {"accuracy": 80}


def test_the_validation_loss_is_the_mean_over_every_token(tiny_translator, tiny_tokenizer):
    learner = Learner(tiny_translator, tiny_tokenizer)
    examples = fit(learner, PAIRS).examples
    expected = learner.summed_loss(examples, 0.1).item() / sum(len(each.target) - 1 for each in examples)
    assert mean_loss(learner, examples, 0.1) == pytest.approx(expected, rel=1e-5)


def test_bleu_counts_characters_in_a_script_without_spaces():
    score = scores(["我喜欢喝绿茶"], [("I like black tea.", "我喜欢喝红茶")])["BLEU"]
    assert score == pytest.approx(100 * (5 / 6 * 3 / 5 * 2 / 4 * 1 / 3) ** 0.25)
