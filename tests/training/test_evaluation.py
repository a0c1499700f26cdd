import pytest
import sacrebleu

from attention_lab.training.evaluation import accuracy, translation_scores


def test_scores_are_those_of_translating_one_sentence_at_a_time(tiny_translating):
    pairs = [
        ("The cat chased the dog.", "Die Katze jagte den Kater."),
        ("I like tea.", "Ich mag Tee."),
        ("The film was very good.", "Der Film war sehr gut."),
        ("A dog runs.", "Ein Hund rennt."),
    ]
    written, references = [tiny_translating.run(source).output for source, _ in pairs], [[t for _, t in pairs]]
    expected = {"BLEU": sacrebleu.corpus_bleu(written, references), "chrF": sacrebleu.corpus_chrf(written, references)}
    scores = translation_scores(tiny_translating.model, tiny_translating.tokenizer, pairs)
    assert scores == pytest.approx({name: each.score for name, each in expected.items()})
    assert 0 < scores["BLEU"] < 100


def test_accuracy_counts_every_example_across_batches(tiny_classifying):
    other = {"negative": "positive", "positive": "negative"}
    right = [(text, tiny_classifying.run(text).output) for text in ("The film was not good.", "tea", "I like tea")]
    pairs = right * 20 + [(text, other[label]) for text, label in right] * 5
    assert accuracy(tiny_classifying.model, tiny_classifying.tokenizer, pairs) == 80
