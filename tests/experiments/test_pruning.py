from statistics import geometric_mean

import pytest

from attention_lab import Intervention, Key, Mask, head_importance, prune
from attention_lab.experiments import pruning

TEXT = "I like tea."


def test_a_translators_curve_is_what_switching_those_heads_off_gives(tiny_translating, monkeypatch):
    monkeypatch.setattr(pruning, "TOKENS_AT_ONCE", 150)
    for curve in prune(tiny_translating, TEXT):
        assert len(set(curve.order)) == 24 and len(curve.probability) == 25
        for count in (curve.breaks_at - 1, curve.breaks_at, 24):
            run = tiny_translating.run(TEXT, Intervention(heads_off=curve.order[:count]))
            assert curve.probability[count] == pytest.approx(geometric_mean(s.probability for s in run.steps), rel=1e-3)
            assert curve.intact[count] == (run.output == (run.before or run).output)


def test_a_classifiers_curve_comes_on_top_of_the_edits(tiny_classifying):
    hidden, label = [Key("encoder", 2)], tiny_classifying.run(TEXT).output
    curve, _ = prune(tiny_classifying, TEXT, Intervention(hidden=hidden))
    for count in range(9):
        run = tiny_classifying.run(TEXT, Intervention(hidden=hidden, heads_off=curve.order[:count]))
        assert curve.probability[count] == pytest.approx(run.probabilities[label], rel=1e-4)
        assert curve.intact[count] == (run.output == label)


def test_the_least_important_goes_first_and_the_seed_moves_only_the_random_order(tiny_classifying):
    importance = head_importance(tiny_classifying, TEXT)["encoder"]
    first, again, other = (prune(tiny_classifying, TEXT, seed=seed) for seed in (0, 0, 1))
    assert [importance[head.layer, head.head] for head in first[0].order] == sorted(importance.ravel())
    assert first == again and first[0] == other[0] and first[1].order != other[1].order


def test_a_model_that_writes_cannot_see_the_future(tiny_translating):
    _, unmasked = prune(tiny_translating, TEXT, Intervention(masks=[Mask("decoder", "none")]))
    assert unmasked == prune(tiny_translating, TEXT)[1]
