"""Hidden states, the lens and nearest words."""

import numpy as np
import pytest
import torch
from torch.nn.functional import cosine_similarity

import attention_lab as lab
from attention_lab.experiments import lens


def test_a_run_has_the_states_and_logits_that_hooks_see_only_if_asked(subject):
    run, layers = subject.run(states=True), subject.modules(subject.anatomy.layers)
    expected = torch.stack(subject.inputs_of(layers[:1], run) + subject.outputs_of(layers, run))
    np.testing.assert_allclose(run.hidden_states[run.task.stack], expected, atol=1e-4)
    np.testing.assert_allclose(run.logits, subject.logits(run)[subject.lab.answers.rows(run.task)], atol=1e-4)
    assert set(run.hidden_states) == set(run.attention) - {"cross"}
    plain = subject.run(details=True)
    assert (plain.hidden_states, plain.logits) == ({}, None)


@pytest.mark.parametrize("rows_at_once", [1, 1024])
def test_the_lens_is_the_model_with_its_later_layers_skipped(subject, rows_at_once, monkeypatch):
    monkeypatch.setattr(lens, "ROWS_AT_ONCE", rows_at_once)
    run, layers = subject.run(), subject.modules(subject.anatomy.layers)
    found, last = lab.logit_lens(subject.lab, subject.text, **subject.given), subject.logits(run).argmax(dim=-1)
    for layer, state in enumerate(subject.outputs_of(layers, run)):
        with subject.hooked(after=[(layers[-1], lambda output, state=state: state[None])]):
            expected = subject.logits(run).softmax(dim=-1)
        assert found.ids[layer].tolist() == expected.argmax(dim=-1).tolist()
        np.testing.assert_allclose(found.probabilities[layer], expected.amax(dim=-1), atol=1e-4)
        np.testing.assert_allclose(found.final[layer], expected[range(len(last)), last], atol=1e-4)
    assert (len(found.tokens), len(found.read)) == (len(layers), len(last))
    if run.target:
        assert found.tokens[-1] == [step.candidates[0][0] for step in run.steps]


@pytest.mark.parametrize("name", ["classifier", "GPT2LMHeadModel", "BertForMaskedLM"])
def test_the_nearest_words_have_the_largest_cosines_and_two_texts_pull_a_word_apart(subjects, name):
    subject, texts = subjects(name), ("The cat chased the dog.", "A dog runs.")
    table, label = subject.lab.embeddings("encoder")
    vectors = []
    for run in map(subject.run, texts):
        states = subject.outputs_of(subject.modules(subject.anatomy.layers), run)
        vectors.append(torch.stack(states)[:, run.source.labels.index("dog")])
    nearest = lab.nearest_words(subject.lab, texts[0], "Dog", count=3)
    assert subject.lab.can.nearest_words and nearest[0][0] == ("dog", pytest.approx(1, abs=1e-5))
    for found, vector in zip(nearest[1:], vectors[0], strict=True):
        top = cosine_similarity(vector[None], table - table.mean(dim=0)).topk(3)
        assert found == [(label(int(n)), pytest.approx(float(c), abs=1e-5)) for c, n in zip(*top, strict=True)]
    assert (
        lab.nearest_words(subject.lab, texts[0], subject.run(texts[0]).source.labels.index("dog"), count=3) == nearest
    )
    compared = lab.compare_word(subject.lab, *texts, "dog", count=3)
    np.testing.assert_allclose(compared.similarity, [1, *cosine_similarity(*vectors)], atol=1e-5)
    assert compared.similarity[-1] < 0.999 and compared.nearest[0] == nearest != compared.nearest[1]


def test_a_decoders_word_is_looked_up_in_its_own_vocabulary(tiny_hub):
    model = lab.load(tiny_hub("MarianMTModel", "two vocabularies"), "cpu")
    given = {"target": "Я люблю чай."}
    label = model.writer.label(model.run("I like tea.", **given).target.ids[2])
    assert lab.nearest_words(model, "I like tea.", 2, stack="decoder", **given)[0][0][0] == label


def test_a_word_that_is_not_there_is_refused(tiny_classifying):
    for word, options, message in (
        ("cat", {}, "is not in"),
        (40, {}, "no query 40"),
        (1, {"stack": "decoder"}, "encoder"),
    ):
        with pytest.raises(lab.InputError, match=message):
            lab.nearest_words(tiny_classifying, "I like tea.", word, **options)


def test_find_heads_ranks_every_head_by_one_cell(made_run):
    weights = np.zeros((2, 2, 2, 2))
    weights[:, :, 1, 0] = [[0.25, 0.5], [0.75, 0.125]]
    run = made_run("a b", encoder=weights)
    found = [(head.layer, head.head, weight) for head, weight in lab.find_heads(run, "encoder", query=1, key=0)]
    assert found == [(1, 0, 0.75), (0, 1, 0.5), (0, 0, 0.25), (1, 1, 0.125)]
    with pytest.raises(lab.InputError, match="no key 2"):
        lab.find_heads(run, "encoder", 0, 2)
