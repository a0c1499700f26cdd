import json
from dataclasses import replace

from attention_lab.analysis.words import words_of
from attention_lab.experiments.survey import SURVEY, survey_runs
from attention_lab.model import build
from attention_lab.runners.own.runner import Runner
from attention_lab.runners.reading import read_sentence

ROWS = json.loads(SURVEY.read_bytes())


def test_each_paired_word_is_in_its_sentence_exactly_once(tiny_tokenizer):
    for *texts, pairs in ROWS:
        source, target = ([w.label for w in words_of(read_sentence(text, tiny_tokenizer, 128))] for text in texts)
        counts = {(source.count(a), target.count(b)) for a, b in (pair.split("=") for pair in pairs.split())}
        assert counts == {(1, 1)}, texts


def test_sentences_over_the_models_limit_are_left_out(tiny_classifier, tiny_tokenizer):
    lengths = sorted(len(tiny_tokenizer.encode(english)) for english, *_ in ROWS)
    short = Runner(build(replace(tiny_classifier.config, max_length=lengths[2])), tiny_tokenizer)
    assert sorted(len(run.source) for run, _ in survey_runs(short)) == [n for n in lengths if n <= lengths[2]]
