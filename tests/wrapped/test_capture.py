"""A wrapped model's Run, against the weights that the model itself kept and against edits made to its code."""

import copy
import threading
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn

import attention_lab as lab
from attention_lab import Cell, Head, InputError, Intervention, Key, Mask

from . import styles
from .styles import ATTENTIONS, D_K, END, GPT, HEADS, LAYERS, PAD, START, WORDS, Classifier, Matmul, Translator

SOURCE, TARGET = "a b c d e", "f g h"
close = partial(np.testing.assert_allclose, atol=2e-5, rtol=1e-4)


def ids(text):
    return torch.tensor([[WORDS.index(word) for word in text.split()]])


@torch.no_grad()
def by_itself(module, source=SOURCE):
    """The probability of each token of the target, with no lab."""
    probabilities = module.eval()(ids(source), ids(f"<s> {TARGET}")).softmax(-1)[0]
    return probabilities[range(4), ids(f"{TARGET} </s>")[0]].numpy()


def ending_soon(module):
    """An edit has the answer written anew, and an untrained model would write on to its limit."""
    module.generator.bias.data[END] += 2
    return module


def steps(run):
    return [step.probability for step in run.steps]


def attentions(module):
    encoder, decoder = module.encoder.layers, module.decoder.layers
    return {
        "encoder": [layer.own for layer in encoder],
        "decoder": [layer.own for layer in decoder],
        "cross": [layer.cross for layer in decoder],
    }


@pytest.fixture(scope="module", params=ATTENTIONS, ids=lambda each: each.__name__)
def model(request):
    torch.manual_seed(0)
    return lab.wrap(ending_soon(Translator(request.param, pre_norm=ATTENTIONS.index(request.param) % 2)), WORDS)


def test_weights_masks_and_arithmetic_are_the_models_own(model):
    run = model.run(SOURCE, target=TARGET, pad_to=7, details=True)
    close(steps(run), by_itself(model.model, f"{SOURCE} <pad> <pad>"))
    assert model.sizes == dict.fromkeys(("encoder", "decoder", "cross"), (LAYERS, HEADS))
    for kind, modules in attentions(model.model).items():
        attention, details = run.attention[kind], run.attention[kind].details
        close(attention.weights, torch.cat([each.attn for each in modules]))
        assert (attention.mask == (np.tri(4, dtype=bool) if kind == "decoder" else np.arange(7) < 5)).all()
        assert details.divisor == pytest.approx(1 if isinstance(modules[0], styles.LikeT5) else D_K**0.5)
        raised = np.exp(details.q @ details.k.swapaxes(-1, -2) / details.divisor) * attention.mask
        close(attention.weights, raised / raised.sum(axis=-1, keepdims=True))
        close(details.heads, attention.weights @ details.v)
        close(details.w_o[1, 2], modules[1].o.weight.detach().T[2 * D_K :])
        assert details.position_bias is None


def test_a_head_that_is_off_is_as_if_its_rows_of_w_o_were_zero(model):
    run = model.run(SOURCE, Intervention(heads_off=[Head("cross", 1, 2), Head("encoder", 0, 1)]), target=TARGET)
    changed = copy.deepcopy(model.model)
    attentions(changed)["cross"][1].o.weight.data[:, 2 * D_K :] = 0
    attentions(changed)["encoder"][0].o.weight.data[:, D_K : 2 * D_K] = 0
    close(steps(run), by_itself(changed))
    assert not np.allclose(steps(run), steps(run.before), atol=1e-4)
    close(run.attention["encoder"].weights[0], run.before.attention["encoder"].weights[0])


def test_a_hidden_token_is_as_if_it_were_padding_and_a_cut_cell_is_shared_out(model):
    hidden = model.run(SOURCE, Intervention(hidden=[Key("encoder", 2)]), target=TARGET)
    close(steps(hidden), by_itself(model.model, "a b <pad> d e"))
    cut = model.edit(hidden, Intervention(blocked=[Cell("encoder", 3, 1, layer=0, head=2)]))
    expected = cut.before.attention["encoder"].weights[0].copy()
    expected[2, 3, 1] = 0
    close(cut.attention["encoder"].weights[0], expected / expected.sum(axis=-1, keepdims=True))
    assert np.argwhere(~cut.attention["encoder"].mask).tolist() == [[0, 2, 3, 1]]


@pytest.mark.parametrize(
    ("edit", "bug"),
    [
        (Intervention(scaling=False), "unscaled"),
        (Intervention(temperature=HEADS**0.5), "d_model"),
        (Intervention(masks=[Mask("decoder", "none")]), "no_causal"),
    ],
)
def test_an_edit_gives_what_the_model_does_when_its_code_is_changed(edit, bug):
    module, changed = ending_soon(Translator()), Translator(bug=bug)
    changed.load_state_dict(module.state_dict())
    close(steps(lab.wrap(module, WORDS).run(SOURCE, edit, target=TARGET)), by_itself(changed))


def test_importance_is_the_slope_of_the_loss_and_pruning_ends_with_every_head_off():
    module = Translator(styles.HeadByHead).double()
    model = lab.wrap(module, WORDS)
    changed = copy.deepcopy(module)
    attentions(changed)["decoder"][0].o.weight.data[:, D_K : 2 * D_K] *= 1 + 1e-6
    slope = (np.log(by_itself(changed)).sum() - np.log(by_itself(module)).sum()) / 1e-6
    assert lab.head_importance(model, SOURCE, target=TARGET)["decoder"][0, 1] == pytest.approx(abs(slope), rel=1e-3)
    model = lab.wrap(Classifier(), WORDS)
    curve, _ = lab.prune(model, SOURCE)
    for count in (2, 6):
        run = model.run(SOURCE, Intervention(heads_off=curve.order[:count]))
        assert curve.probability[count] == pytest.approx(run.probabilities[run.before.output], abs=1e-5)


@pytest.mark.filterwarnings("ignore:enable_nested_tensor")
@pytest.mark.parametrize("batch_first", [False, True])
def test_nn_transformer_gives_the_weights_that_its_own_attention_reports(batch_first):
    module = styles.Tutorial(batch_first).eval()
    run = lab.wrap(module, WORDS, call=module.call).run(SOURCE, target=TARGET, details=True)
    x = module.embed(ids(SOURCE) if batch_first else ids(SOURCE).T)
    with torch.no_grad():
        _, weights = module.transformer.encoder.layers[0].self_attn(x, x, x, average_attn_weights=False)
        plain = module.call(ids(SOURCE), ids(f"<s> {TARGET}")).reshape(4, -1).softmax(-1)
    close(run.attention["encoder"].weights[0], weights[0])
    close(steps(run), plain[range(4), ids(f"{TARGET} </s>")[0]])
    assert run.attention["cross"].mask.all()
    assert (run.attention["decoder"].mask == np.tri(4, dtype=bool)).all()


def test_a_router_and_an_output_softmax_are_not_taken_for_attention():
    module = styles.Builtin()
    run = lab.wrap(module, WORDS).run("a b <pad>")
    with torch.no_grad():
        plain = module.eval()(ids("a b <pad>"))[0]
    close(run.attention["encoder"].weights, module.attn)
    close(steps(run), plain.amax(-1))
    assert run.output.split() == [WORDS[token] for token in plain.argmax(-1)]
    assert list(run.notices) == ["first_answer"]


@pytest.mark.parametrize("flash", [False, True])
def test_a_gpt_that_gives_its_last_logits_alone_has_a_step_for_every_token(flash):
    module = GPT(flash, spread=0.5)
    run = lab.wrap(module, WORDS).run("a b c", new_tokens=3)
    written = ids("a b c")
    with torch.no_grad():
        for _ in range(3):
            written = torch.cat([written, module.eval()(written)[0].argmax(-1)], dim=1)
        plain = module(written, written)[0][0].softmax(-1)
    assert run.target.ids == written[0].tolist()
    assert run.output.split() == [WORDS[token] for token in written[0, 3:] if token not in (PAD, START, END)]
    close(steps(run), plain[range(5), written[0, 1:]])
    assert run.attention["decoder"].weights.shape == (LAYERS, HEADS, 5, 5)


def test_a_translation_is_the_greedy_one_before_and_after_an_edit():
    @torch.no_grad()
    def greedy(module):
        written = [START]
        while written[-1] != END and len(written) <= styles.LONGEST:
            written.append(int(module.eval()(ids(SOURCE), torch.tensor([written]))[0, -1].argmax()))
        return " ".join(WORDS[token] for token in written if token not in (PAD, START, END))

    module = Translator()
    run = lab.wrap(module, WORDS).run(SOURCE, Intervention(heads_off=[Head("cross", 0), Head("decoder", 1)]))
    assert run.before.output == greedy(module)
    for attention in (attentions(module)["cross"][0], attentions(module)["decoder"][1]):
        attention.o.weight.data.zero_()
    assert run.output == greedy(module) != run.before.output


@pytest.mark.parametrize("pooling", ["mean", "token", "attention"])
def test_a_classifier_has_its_probabilities_and_a_label_for_every_row(pooling):
    module = Classifier(pooling)
    run = lab.wrap(module, WORDS, labels=["x", "y", "z"]).run("a b c")
    with torch.no_grad():
        close(list(run.probabilities.values()), module.eval()(ids("a b c")).softmax(-1)[0])
    close(run.attention["encoder"].weights[1], module.encoder.layers[1].own.attn[0])
    assert run.attention["encoder"].key_tokens == ["⟨+⟩"] * (pooling == "token") + ["a", "b", "c"]


@pytest.mark.parametrize("last", [nn.Identity(), nn.Sigmoid()])
def test_one_number_is_a_probability_only_if_it_has_two_labels(last):
    module = Classifier(outputs=1).eval()
    run = lab.wrap(nn.Sequential(module, last), WORDS, labels=["no", "yes"]).run("a b c")
    assert run.probabilities["yes"] == pytest.approx(module(ids("a b c")).sigmoid().item(), abs=1e-5)
    number = lab.wrap(module, WORDS).run("a b c")
    assert (number.probabilities, float(number.output)) == ({}, pytest.approx(module(ids("a b c")).item(), abs=1e-4))


def test_a_sigmoid_for_each_label_gives_the_models_own_probabilities():
    module = nn.Sequential(Classifier(), nn.Sigmoid()).eval()
    run = lab.wrap(module, WORDS).run("a b c")
    close(list(run.probabilities.values()), module(ids("a b c"))[0].detach())
    assert "multi_label" in run.notices


def test_the_picture_of_a_broken_model_is_of_the_weights_that_it_really_uses():
    for bug in ("mask_after", "over_queries"):
        module = Translator(bug=bug)
        run = lab.wrap(module, WORDS).run(SOURCE, target=TARGET)
        by_itself(module)
        close(run.attention["decoder"].weights[1], module.decoder.layers[1].own.attn[0])
        assert (run.attention["decoder"].mask == np.tri(4, dtype=bool)).all()
    assert "scrambled" in lab.wrap(Translator(bug="split"), WORDS).run(SOURCE, target=TARGET).notices
    assert "no_causal_mask" in lab.wrap(Translator(bug="no_causal"), WORDS).run(SOURCE, target=TARGET).notices


def test_each_layer_gets_its_own_w_o_even_if_the_heads_of_two_were_equal_when_it_was_wrapped():
    module = Classifier()
    first, second = (layer.own for layer in module.encoder.layers)
    for attention in (first, second):
        attention.v.bias.data.fill_(1e6)
    details = lab.wrap(module, WORDS).run(SOURCE, details=True).attention["encoder"].details
    close(details.w_o[1].reshape(-1, styles.WIDTH), second.o.weight.detach().T)


def test_huge_scores_are_not_taken_for_a_mask():
    module = Classifier()
    module.encoder.embedding.weight.data *= 100
    attention = lab.wrap(module, WORDS).run(SOURCE).attention["encoder"]
    assert (attention.weights == 0).any()
    assert attention.mask.all()


def test_training_after_wrapping_shows_even_in_a_bias_that_started_at_zero():
    module = Classifier(attention=partial(styles.LikeT5, relative=True))
    model = lab.wrap(module, WORDS)
    version, attention = model.version, module.encoder.layers[0].own
    attention.distances.data.normal_()
    details = model.run("a b c", details=True).attention["encoder"].details
    close(details.position_bias[0, :, 2, 0], attention.distances.data[:, styles.LONGEST + 2])
    close(details.scores, details.q @ details.k.swapaxes(-1, -2) + details.position_bias)
    assert model.version != version
    with pytest.raises(InputError, match="mask cannot be removed"):
        model.run("a b c", Intervention(padding_mask=False))


@pytest.mark.parametrize("module", [partial(Translator, styles.Fused, 0.5), partial(Translator, Matmul, "listed")])
def test_the_module_is_left_as_it_was_and_no_dropout_shows(module):
    module = module()
    module.generator.eval()
    layers = [each for stack in (module.encoder, module.decoder) for layer in stack.layers for each in layer.modules()]
    every = [*module.modules(), *layers]
    before, weights = [dict(vars(each)) for each in every], copy.deepcopy(module.state_dict())
    random = torch.get_rng_state()
    model = lab.wrap(module, WORDS)
    assert steps(model.run(SOURCE, target=TARGET)) == steps(model.run(SOURCE, target=TARGET))
    lab.head_importance(model, SOURCE, target=TARGET)
    lab.diagnose(model)
    assert [vars(each) for each in every] == before
    torch.testing.assert_close(module.state_dict(), weights, rtol=0, atol=0)
    assert all(each.requires_grad and each.grad is None for each in module.parameters())
    assert torch.equal(torch.get_rng_state(), random)


def test_threads_with_different_edits_do_not_disturb_one_another():
    model, found = lab.wrap(Classifier(), WORDS), {}

    def ask(key):
        return model.run(SOURCE, Intervention(hidden=[Key("encoder", key)])).probabilities

    threads = [threading.Thread(target=lambda key=key: found.update({key: ask(key)})) for key in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found == {key: ask(key) for key in range(4)}
    assert model.model.training


def test_the_labs_own_model_wrapped_gives_the_run_that_its_runner_does(tiny_translating, tmp_path):
    text, edit = "The cat saw the dog.", Intervention(heads_off=[Head("cross", 1, 0)], hidden=[Key("encoder", 2)])
    # Unlike those two, a temperature would show if the module's own taps applied it a second time.
    edit = replace(edit, temperature=2)
    own = tiny_translating.run(text, edit, details=True)
    run = lab.wrap(tiny_translating.model, tiny_translating.tokenizer).run(text, edit, details=True)
    assert (run.output, run.before.output) == (own.output, own.before.output)
    assert (run.source, run.target) == (own.source, own.target)
    for kind, attention in run.attention.items():
        close(attention.weights, own.attention[kind].weights)
        close(lab.norm_weighted(attention), lab.norm_weighted(own.attention[kind]), atol=1e-4)
    for name in ("run.html", "run.csv", "run.npz"):
        lab.save(run, tmp_path / name)
    assert "<iframe" in run._repr_html_()
