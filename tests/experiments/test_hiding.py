import math

import pytest

from attention_lab import InputError, Intervention, Key, hiding_effects


def logit(p):
    return math.log(p / (1 - p))


@pytest.mark.parametrize("edits", [{}, {"temperature": 3}])
def test_each_effect_is_what_hiding_all_that_words_pieces_does(tiny_classifying, edits):
    effects = hiding_effects(tiny_classifying, "I like tea.", Intervention(**edits))
    plain = tiny_classifying.run("I like tea.", Intervention(**edits))
    assert [word.label for word in effects.words] == ["I", "like", "tea", "."]
    assert (effects.label, effects.probability) == (plain.output, pytest.approx(plain.probabilities[plain.output]))
    for pieces, change in zip([[1], [2, 3, 4], [5], [6]], effects.change, strict=True):
        run = tiny_classifying.run("I like tea.", Intervention(hidden=[Key("encoder", p) for p in pieces], **edits))
        assert change == pytest.approx(logit(run.probabilities[plain.output]) - logit(effects.probability), abs=1e-4)


def test_a_saturated_classifier_still_shows_effects(tiny_classifying, altered):
    sure = altered(tiny_classifying, lambda modules: None)
    sure.model.output.bias[1] += 40
    effects, plain = (hiding_effects(each, "I like tea.") for each in (sure, tiny_classifying))
    assert effects.probability == 1 and max(map(abs, effects.change)) > 0.1
    assert list(map(abs, effects.change)) == pytest.approx(list(map(abs, plain.change)), abs=1e-4)


def test_a_word_that_is_already_hidden_has_no_effect(tiny_classifying):
    change = hiding_effects(tiny_classifying, "cat dog", Intervention(hidden=[Key("encoder", 1)])).change
    assert change[0] == 0 != change[1]


def test_it_needs_a_classifier(tiny_translating):
    with pytest.raises(InputError, match="classifier"):
        hiding_effects(tiny_translating, "tea")
