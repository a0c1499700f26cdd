import copy

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

import attention_lab as lab
from attention_lab.runners.own.runner import Runner

TEXT = "The cat chased the dog."


def held_lead(subject, run, contest, without=None):
    """The logit difference with every sublayer's output, every norm's scale and the ending's activation as they were.

    `without` is a module and what to take from its output. It is a whole forward pass, with no gradient.
    """
    anatomy, kinds = subject.anatomy, [kind for kind in run.attention if kind != "encoder"] or ["encoder"]
    writers = [each for pattern in (*map(anatomy.w_o.get, kinds), anatomy.fed) for each in subject.modules(pattern)]
    norms = subject.modules(anatomy.norms)
    bends = subject.modules(".*(transform_act_fn|pooler.activation)") if subject.name.startswith("Bert") else []
    outputs, inputs = subject.outputs_of(writers + bends, run), subject.inputs_of(norms + bends, run)
    fixed = {each: output.clone() for each, output in zip(writers, outputs, strict=False)}
    if without and without[0] in fixed:
        fixed[without[0]] -= without[1]

    def hold(module, then, args, output):
        if module in bends:
            return args[0] * outputs[-1] / then
        if not isinstance(module, nn.LayerNorm):
            return args[0] / (then.square().mean(-1, keepdim=True) + module.variance_epsilon).sqrt() * module.weight
        scale = (then.var(-1, keepdim=True, correction=0) + module.eps).sqrt()
        return (args[0] - args[0].mean(-1, keepdim=True)) / scale * module.weight + module.bias

    hooks = [
        each.register_forward_hook(lambda module, *rest, then=then: hold(module, then, *rest))
        for each, then in zip(norms + bends, inputs, strict=True)
    ]
    after = [(each, lambda output, value=value: value[None]) for each, value in fixed.items()]
    with subject.hooked(after=after):
        logits = subject.logits(run)[subject.row(run, contest.step)]
    for hook in hooks:
        hook.remove()
    return float(logits[contest.answer.id] - logits[contest.rival.id])


def test_each_part_is_what_the_lead_loses_without_it_and_the_parts_sum_to_the_lead(subject):
    run = subject.run()
    found = lab.attribution(subject.lab, subject.text, step=2 if run.target else None, **subject.given)
    (contest,) = found.contests
    whole = held_lead(subject, run, contest)
    assert found.difference == pytest.approx(whole, abs=1e-4)
    assert found.total == pytest.approx(whole, abs=1e-4)
    assert set(found.heads) == (set(run.attention) - {"encoder"} or {"encoder"})
    for kind, pushes in found.heads.items():
        assert np.abs(pushes).max() > 1e-3
        for layer, head in ((0, 1), (1, 2)):
            w_o = subject.modules(subject.anatomy.w_o[kind])[layer]
            alone = subject.inputs_of([w_o], run)[0].unflatten(-1, (pushes.shape[1], -1)).clone()
            alone[:, torch.arange(pushes.shape[1]) != head] = 0
            written = w_o(alone.flatten(-2)) - w_o(0 * alone.flatten(-2))
            lost = whole - held_lead(subject, run, contest, (w_o, written))
            assert pushes[layer, head] == pytest.approx(lost, abs=1e-4)
    for push, fed in zip(found.feed_forward, subject.modules(subject.anatomy.fed), strict=True):
        lost = whole - held_lead(subject, run, contest, (fed, subject.outputs_of([fed], run)[0]))
        assert push == pytest.approx(lost, abs=1e-4)


def test_the_embeddings_part_is_its_path_through_the_final_norm(subjects):
    gpt = subjects("GPT2LMHeadModel")
    run, model, found = gpt.run(), gpt.lab.model, lab.attribution(gpt.lab, TEXT)
    embedded, last = (each[-1] for each in gpt.inputs_of([model.transformer.h[0], model.transformer.ln_f], run))
    direction = model.lm_head.weight[found.contests[0].answer.id] - model.lm_head.weight[found.contests[0].rival.id]
    carried = (embedded - embedded.mean()) / last.std(correction=0) * model.transformer.ln_f.weight
    assert found.embedding == pytest.approx(float(carried @ direction), abs=1e-4)


@pytest.mark.parametrize(
    "architecture",
    [
        "OPTForCausalLM",
        "GPTNeoXForCausalLM",
        "Qwen3ForCausalLM",
        "AlbertForMaskedLM",
        "RobertaForSequenceClassification",
        "DistilBertForSequenceClassification",
        "ModernBertForMaskedLM",
        "CLIPModel",
    ],
)
def test_other_designs_have_parts_that_sum_and_a_lens_that_ends_on_the_answer(tiny_hub, architecture):
    clip = architecture == "CLIPModel"
    model = lab.load(tiny_hub(architecture, "word ends" if clip else None), "cpu")
    text, given = (Image.radial_gradient("L"), {"captions": ["a cat", "tea"]}) if clip else ("The [MASK] runs.", {})
    found, run = lab.attribution(model, text, **given), model.run(text, states=True, **given)
    first, second = np.sort(run.logits[-1])[:-3:-1]
    assert found.total == pytest.approx(first - second, abs=1e-3)
    assert np.abs(found.feed_forward).min() > 0 and all(np.abs(each).min() > 0 for each in found.heads.values())
    row = model.answers.rows(run.task)[-1]
    assert lab.logit_lens(model, text, **given).tokens[-1][row] == found.contests[0].answer.label


def test_by_default_the_token_written_is_set_against_the_runner_up(subjects):
    for name, first in (("translator", 0), ("GPT2LMHeadModel", 5)):
        run, (contest,) = subjects(name).run(), lab.attribution(subjects(name).lab, TEXT).contests
        (best, p), (second, q) = run.steps[first].candidates[:2]
        assert (contest.step, contest.answer.label, contest.rival.label) == (first, best, second)
        assert contest.difference == pytest.approx(np.log(p / q), abs=1e-3)


def test_a_token_is_named_by_its_label_with_or_without_a_space_or_by_its_id(subjects):
    model = subjects("GPT2LMHeadModel").lab
    cat, dog = model.reader.tokenizer.convert_tokens_to_ids(["cat", "dog"])
    found = [lab.attribution(model, TEXT, answer=a, rival=b) for a, b in ((" cat", " dog"), ("cat", dog), (dog, cat))]
    assert found[0].difference == found[1].difference == -found[2].difference != 0


@pytest.mark.parametrize(
    "edit",
    [
        lab.Intervention(heads_off=[lab.Head("cross", 1, 2)]),
        lab.Intervention(heads_off=[lab.Head("cross", 1, 2)], mean_ablation=True),
        lab.Intervention(patches=[lab.Patch("cross", 0, 1, "The cat chased the cat.")]),
        lab.Intervention(parts_off=[lab.Part("decoder", "feed", 0), lab.Part("cross", "attention_norm")]),
        lab.Intervention(parts_off=[lab.Part("decoder", "attention_residual", 1)]),
    ],
)
def test_with_an_edit_the_parts_sum_to_the_edited_lead(tiny_translating, edit):
    found = lab.attribution(tiny_translating, TEXT, edit, step=1)
    logits, (contest,) = tiny_translating.run(TEXT, edit, states=True).logits[1], found.contests
    assert found.total == pytest.approx(logits[contest.answer.id] - logits[contest.rival.id], abs=1e-3)
    assert found.total != pytest.approx(lab.attribution(tiny_translating, TEXT, step=1).total, abs=1e-3)


def test_parts_that_miss_their_sum_are_refused(tiny_translating):
    bent = Runner(copy.deepcopy(tiny_translating.model), tiny_translating.tokenizer)
    bent.model.decoder.layers[0].register_forward_hook(lambda module, inputs, x: x.sin())
    with pytest.raises(lab.InputError, match="parts add up to"):
        lab.attribution(bent, TEXT)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"answer": "Hundehütte"}, "not one token"),
        ({"answer": 5, "rival": 5}, "must differ"),
        ({"rival": 10**6}, "must be from 0"),
        ({"step": 99}, "step is 99"),
        ({"step": 0.5}, "whole number"),
    ],
)
def test_a_bad_question_is_refused(tiny_translating, asked, message):
    with pytest.raises(lab.InputError, match=message):
        lab.attribution(tiny_translating, TEXT, **asked)


def test_a_model_for_which_it_is_not_defined_says_why(tiny_hub, subjects):
    headless, watched = (lab.load(tiny_hub(each), "cpu") for each in ("BertModel", "MPNetForMaskedLM"))
    for ask in (lab.attribution, lab.logit_lens, lambda model, text: lab.patching(model, text, text)):
        with pytest.raises(lab.InputError, match="chooses among"):
            ask(headless, "1 2 3")
    assert lab.logit_lens(watched, "A [MASK].").tokens[-1][2] == watched.run("A [MASK].").output
    with pytest.raises(lab.InputError, match=r"Put \[MASK\]"):
        lab.attribution(subjects("BertForMaskedLM").lab, TEXT)
