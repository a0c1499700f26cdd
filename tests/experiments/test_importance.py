import numpy as np
import pytest
import torch

from attention_lab import Head, InputError, Intervention, head_importance

TEXT = "I like tea."


def loss(runner, answer):
    source = torch.tensor([runner.tokenizer.encode(TEXT)])
    if not runner.translates:
        return -runner.model(source).log_softmax(dim=-1)[0, runner.config.labels.index(answer)].item()
    target = torch.tensor(runner.tokenizer.encode(answer))
    return torch.nn.functional.cross_entropy(runner.model(source, target[None, :-1])[0], target[1:], reduction="sum")


@pytest.mark.parametrize(("fixture", "target"), [("tiny_translating", "Ich mag es."), ("tiny_classifying", None)])
def test_importance_agrees_with_finite_differences(request, altered, fixture, target):
    runner, modules = request.getfixturevalue(fixture), {}
    exact, answer = altered(runner, modules.update, torch.float64), runner.run(TEXT, target=target).output
    importance = head_importance(runner, TEXT, target=target)
    for (kind, layer), module in modules.items():
        for head, columns in enumerate(module.w_o.weight.split(8, dim=1)):
            original, losses = columns.clone(), []
            for gate in (1 + 1e-6, 1 - 1e-6):
                columns.copy_(original * gate)
                losses.append(float(loss(exact, answer)))
            columns.copy_(original)
            assert importance[kind][layer, head] == pytest.approx(abs(losses[0] - losses[1]) / 2e-6, rel=1e-2, abs=1e-4)


def test_under_an_edit_it_is_that_of_the_edited_model_on_the_unedited_answer(tiny_translating, altered):
    zeroed = altered(tiny_translating, lambda modules: modules["cross", 0].w_o.weight[:, 8:16].zero_())
    with torch.no_grad():
        found = head_importance(tiny_translating, TEXT, Intervention(heads_off=[Head("cross", 0, 1)]))
    for kind, expected in head_importance(zeroed, TEXT, target=tiny_translating.run(TEXT).output).items():
        np.testing.assert_allclose(found[kind], expected, rtol=1e-3, atol=1e-5)
    assert found["cross"][0, 1] == 0


def test_an_edit_out_of_range_names_the_range(tiny_classifying):
    with pytest.raises(InputError, match="0 to 3"):
        head_importance(tiny_classifying, TEXT, Intervention(heads_off=[Head("encoder", 0, -1)]))
