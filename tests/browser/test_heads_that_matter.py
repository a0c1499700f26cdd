"""Ranking, pruning, alignment and comparison on Explore."""

import numpy as np
import pytest

import attention_lab as lab

OPENING = "I have seen the dog."


def test_the_grid_is_coloured_and_sorted_by_each_measure(user, translator):
    cross = translator.run(OPENING).attention["cross"]
    measures = {
        "Importance": lab.head_importance(translator, OPENING)["cross"],
        "Spread": lab.entropy(cross),
        "Distance": lab.attention_distance(cross),
    }
    for name, values in measures.items():
        user.select("Colour", name)
        assert [float(text) for text in user.texts(".tile .score") if text] == pytest.approx(values.ravel(), abs=0.051)
    user.choose("Sort")
    order = user.tab.locator(".layer").first.locator(".tile").evaluate_all("tiles => tiles.map(t => t.dataset.id)")
    assert order == [*(f"0-{head}" for head in np.argsort(-values[0])), "0-null"]


def test_heads_carry_the_labels_that_they_earn(user, translator):
    labelled = 0
    user.wait_for_roles()
    for kind, roles in lab.head_roles(translator).items():
        user.choose(kind.capitalize())
        expected = [f"{layer}-{head}" for layer in range(3) for head in range(8) if roles.label(layer, head)]
        assert user.tab.locator(".tile:has(b)").evaluate_all("tiles => tiles.map(t => t.dataset.id)") == expected
        labelled += len(expected)
    assert labelled


def test_the_heads_that_the_curve_says_break_the_answer_do(user, translator):
    ranked, shuffled = lab.prune(translator, OPENING)
    before = user.answer
    user.click(".prune > summary")
    curves = user.tab.locator(".prune .chart").evaluate("chart => chart.data.map(trace => trace.y)")
    np.testing.assert_allclose(curves, [ranked.probability, shuffled.probability], atol=1e-3)
    user.button(f"Switch those {ranked.breaks_at} off")
    assert user.answer != before
    assert user.tab.locator(".prune .chart").evaluate("chart => chart.data.map(trace => trace.y)") == curves


def test_alignment_opens_on_a_choice_that_pairs_the_right_words(user):
    user.click(".align > summary")
    assert {"Hund ← dog", "gesehen ← seen"} <= set(user.texts(".pair"))


def test_two_sentences_stand_side_by_side_in_the_picked_head(user, translator):
    user.click(".compare > summary")
    user.type("I like tea", into="Second sentence")
    user.pick("encoder", 2, 5)
    for half, text in enumerate((OPENING, "I like tea"), start=1):
        user.shows(translator.run(text).attention["encoder"].weights[2, 5], inside=f".halves > :nth-child({half})")


def test_attention_to_each_word_stands_beside_the_effect_of_hiding_it(user, classifier):
    text = "The film was not good."
    user.select("Model", "Classify sentiment")
    user.click(".hiding > summary")
    user.pick("encoder", 2, 3)
    weights, _, words = lab.by_word(classifier.run(text).attention["encoder"])
    assert user.texts(".effects tbody th") == words[1:-1]
    shown = np.array([float(t.replace("−", "-")) for t in user.texts(".effects td")]).reshape(-1, 2)
    np.testing.assert_allclose(shown[:, 0], weights[2, 3, 0, 1:-1], atol=0.006)
    np.testing.assert_allclose(shown[:, 1], lab.hiding_effects(classifier, text).change, atol=0.006)
