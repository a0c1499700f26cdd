import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import attention_lab as lab
from attention_lab.ui.tabs import explore

TEXT = "I like tea."
TRANSLATE, CLASSIFY = {"model": "translator", "text": TEXT}, {"model": "classifier", "text": TEXT}
PLACES = [("cross", 0), ("cross", 1), ("decoder", 0)]
DAMAGE = {"heads_off": [{"kind": kind, "layer": layer} for kind, layer in PLACES]}


def words(marked):
    return "".join(word for word, _ in marked).split()


def test_every_head_comes_with_its_measures(ask, tiny_translating):
    data, run = ask(explore.every_head, **TRANSLATE, view={"importance": True}), tiny_translating.run(TEXT)
    for kind, importance in lab.head_importance(tiny_translating, TEXT).items():
        assert_array_equal(data["kinds"][kind]["values"][:, :4], run.attention[kind].weights)
        assert_allclose(data["kinds"][kind]["importance"], importance)
        assert_allclose(data["kinds"][kind]["entropy"], lab.entropy(run.attention[kind]))
        assert_allclose(data["kinds"][kind]["distance"], lab.attention_distance(run.attention[kind]))
    assert not data["outcome"]["edited"] and words(data["outcome"]["after"]) == run.output.split()


@pytest.mark.parametrize("measure", ["weights", "scores", "norms", "rollout"])
def test_one_head_is_the_same_as_its_place_in_the_grid(ask, measure):
    scene = CLASSIFY | {"view": {"measure": measure, "words": True}, "intervention": {"scaling": False}}
    grid, one = ask(explore.every_head, **scene)["kinds"]["encoder"], ask(explore.one_head, **scene, layer=1)["head"]
    for part in ("values", "mask", "difference"):
        assert_array_equal(one[part], grid[part][1, -1])


@pytest.mark.parametrize("target", [None, "Der Hund."])
def test_an_edit_is_shown_beside_the_models_own_answer(ask, tiny_translating, target):
    outcome = ask(explore.compared, **TRANSLATE, target=target, intervention=DAMAGE)["outcome"]
    run = tiny_translating.run(TEXT, lab.Intervention(heads_off=[lab.Head(*p) for p in PLACES]), target=target)
    assert words(outcome["before"]) == tiny_translating.run(TEXT).output.split()
    assert words(outcome["after"]) == run.output.split() != words(outcome["before"])
    assert [step["p"] for step in outcome["steps"]] == [step.probability for step in run.steps]
    assert [step["before"] for step in outcome["steps"]] == [step.probability for step in run.before.steps]


def test_a_given_target_is_not_passed_off_as_the_models_answer(ask, tiny_translating):
    outcome = ask(explore.compared, **TRANSLATE, target="Der Hund.")["outcome"]
    assert outcome["given"] and words(outcome["after"]) == tiny_translating.run(TEXT).output.split()


def test_the_numbers_inside_a_cell_follow_from_each_other_and_end_in_the_weight_on_show(ask):
    edits = {"temperature": 2, "hidden": [{"stack": "encoder", "position": 1}]}
    scene = TRANSLATE | {"intervention": edits, "kind": "cross", "layer": 1, "head": 3}
    cell, shown = ask(explore.arithmetic, **scene, query=2, key=3), ask(explore.one_head, **scene)["head"]
    assert_allclose(cell["products"], np.multiply(cell["q"], cell["k"]), atol=1e-6)
    assert_allclose([sum(cell["products"]) / cell["divisor"], cell["divided"]], cell["scores"][3], atol=1e-4)
    assert_allclose(cell["powers"], np.exp(np.subtract(cell["scores"], cell["top"])) * cell["mask"], atol=1e-6)
    assert max(cell["powers"]) == 1 and not cell["mask"][1] and not cell["blind"]
    assert_allclose([np.divide(cell["powers"], cell["total"]), cell["weights"]], [shown["values"][2]] * 2, atol=1e-5)
    assert_allclose([cell["parts"].sum(axis=0), cell["weights"] @ cell["values"]], [cell["output"]] * 2, atol=1e-5)
    assert (cell["scale"], cell["merged"]) == ("scale_edited", None)
    assert cell["sides"] == {"queries": "target", "keys": "source"}


def test_a_cell_of_whole_words_adds_up_to_the_one_on_show(ask):
    scene = CLASSIFY | {"head": 1, "view": {"words": True}}
    cell, shown = ask(explore.arithmetic, **scene, query=2, key=3), ask(explore.one_head, **scene)["head"]
    merged = cell["merged"]
    assert (len(merged["weights"]), merged["rows"], cell["scale"]) == (9, 3, "scale")
    assert_allclose([sum(merged["weights"]) / 3, merged["weight"]], shown["values"][2, 2], atol=1e-6)


def test_a_cell_that_the_text_lacks_moves_to_the_last_row_and_its_strongest_key(ask):
    cell = ask(explore.arithmetic, **CLASSIFY, query=99, key=99)
    assert (cell["head"], cell["query"], cell["key"]) == (0, len(cell["queries"]) - 1, np.argmax(cell["weights"]))


def test_a_row_with_every_key_blocked_has_no_softmax(ask, tiny_classifying):
    hidden = [{"stack": "encoder", "position": at} for at in range(len(tiny_classifying.run(TEXT).source))]
    cell = ask(explore.arithmetic, **CLASSIFY, intervention={"hidden": hidden})
    assert cell["blind"] and cell["total"] == 0 and not any(cell["weights"])


def test_pruning_is_marked_where_the_answer_breaks(ask, tiny_translating):
    data, curves = ask(explore.pruning, **TRANSLATE, seed=3), lab.prune(tiny_translating, TEXT, seed=3)
    assert [trace["y"] for trace in data["figure"]["data"]] == [curve.probability for curve in curves]
    assert [shape["x0"] for shape in data["figure"]["layout"]["shapes"]] == [curve.breaks_at for curve in curves]
    assert [lab.Head(**head) for head in data["order"]] == curves[0].order


def test_hiding_pairs_each_words_effect_with_the_attention_from_the_first_token(ask, tiny_classifying):
    data, weights = ask(explore.hiding, **CLASSIFY), tiny_classifying.run(TEXT).attention["encoder"].weights
    assert data["change"] == lab.hiding_effects(tiny_classifying, TEXT).change
    assert_allclose(data["attention"][:, :4, 0, 1], weights[:, :, 0, 2:5].sum(axis=-1), atol=1e-6)


def test_roles_come_for_every_head(ask, tiny_translating, short_survey):
    data, roles = ask(explore.roles, model="translator"), lab.head_roles(tiny_translating)
    assert "aligned" in roles["cross"].shares
    for kind, found in roles.items():
        assert data[kind]["heads"][1][3] == [*found.strongest(1, 3), found.label(1, 3) is not None]


def test_the_alignment_that_measures_best_is_named(ask, tiny_translating, short_survey):
    data = ask(explore.alignment, **TRANSLATE)
    best = data["choices"][data["best"]["layer"]][data["best"]["rows"]]
    assert best["accuracy"] == max(choice["accuracy"] for layer in data["choices"] for choice in layer.values())
    assert_array_equal(best["weights"], lab.word_alignment(tiny_translating.run(TEXT), **data["best"]).weights)


@pytest.mark.parametrize(("handler", "scene"), [(explore.alignment, CLASSIFY), (explore.hiding, TRANSLATE)])
def test_a_view_of_the_other_kind_of_model_gets_a_message(host, handler, scene):
    assert "error" in host.answer(handler, scene)
