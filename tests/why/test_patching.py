import numpy as np
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

import attention_lab as lab
from attention_lab.experiments.shared_rows import SharedRows

TEXT, OTHER = "The cat chased the dog.", "The cat chased the cat."


def both_runs(subject):
    """An encoder-decoder follows the first text's answer in both."""
    run = subject.run()
    follow = {"target": run.target.text} if subject.name == "translator" else {}
    return run, subject.run(subject.other, **follow), follow


def test_every_share_is_that_of_a_plain_hook(subject):
    run, other, _ = both_runs(subject)
    step = len(run.steps) - 2 if "cross" in run.attention else None
    found = lab.patching(subject.lab, subject.text, subject.other, step=step, **subject.given)

    def lead(run):
        logits = subject.logits(run)[subject.row(run, found.contest.step)]
        return float(logits[found.contest.answer.id] - logits[found.contest.rival.id])

    start, end = lead(other), lead(run)
    assert (found.other_difference, found.difference) == pytest.approx((start, end), abs=1e-4)
    assert set(found.heads) == set(run.attention)
    for kind, shares in found.heads.items():
        for (layer, head), share in np.ndenumerate(shares):
            with subject.head_replaced(kind, layer, head, run):
                assert share * (end - start) == pytest.approx(lead(other) - start, abs=1e-4)
    assert max(np.abs(each).max() for each in found.heads.values()) > 0.01


def test_a_patch_and_a_mean_as_edits_give_the_logits_of_a_plain_hook(subject):
    run, other, follow = both_runs(subject)
    rows = subject.lab.answers.rows(run.task)
    for kind in run.attention:
        edits = {True: lab.Intervention(heads_off=[lab.Head(kind, 0, 2)], mean_ablation=True)}
        if not run.picture:
            edits[False] = lab.Intervention(patches=[lab.Patch(kind, 0, 2, subject.text)])
        for mean, edit in edits.items():
            edited = subject.lab.edit(subject.run(subject.other, states=True, **follow), edit)
            with subject.head_replaced(kind, 0, 2, other if mean else run, mean):
                np.testing.assert_allclose(edited.logits, subject.logits(other)[rows], atol=1e-4)
            assert "replaced" in edited.notices


@pytest.mark.parametrize("name", ["translator", "GPT2LMHeadModel"])
def test_with_every_head_patched_the_model_writes_the_other_texts_answer(subjects, name):
    """The texts end alike, so the last token's embedding has nothing to add."""
    model = subjects(name).lab
    text, other = "The cat chased the dog.", "The dog chased the cat."
    wanted = model.run(text)
    places = [(kind, *place) for kind, size in model.sizes.items() for place in np.ndindex(size)]
    edit = lab.Intervention(patches=[lab.Patch(*place, text) for place in places])
    edited = model.run(other, edit, **{"target": wanted.output} if name == "translator" else {})
    assert edited.output == wanted.output
    assert edited.steps[-1].candidates[0][1] == pytest.approx(wanted.steps[-1].candidates[0][1], abs=1e-4)


def test_by_default_it_asks_about_the_first_step_at_which_the_answers_part(tiny_translating):
    first, second = (tiny_translating.run(text).steps for text in (TEXT, "The dog chased the cat."))
    step = next(n for n, each in enumerate(first) if each.token != second[n].token)
    contest = lab.patching(tiny_translating, TEXT, "The dog chased the cat.").contest
    assert (contest.step, contest.answer.label, contest.rival.label) == (step, first[step].token, second[step].token)


def test_texts_that_cannot_be_compared_are_refused(subjects):
    model, bert = subjects("translator").lab, subjects("BertForMaskedLM").lab
    with pytest.raises(lab.InputError, match="equally many tokens"):
        lab.patching(model, TEXT, "A dog runs.")
    with pytest.raises(lab.InputError, match="equally many tokens"):
        model.run(TEXT, lab.Intervention(patches=[lab.Patch("cross", 0, 0, "A dog runs.")]))
    with pytest.raises(lab.InputError, match="no difference to trace"):
        lab.patching(model, TEXT, TEXT)
    with pytest.raises(lab.InputError, match="same places"):
        lab.patching(bert, "A [MASK] runs.", "A dog [MASK].")
    with pytest.raises(lab.InputError, match="one patch at a time"):
        lab.Intervention(patches=[lab.Patch("cross", 0, 0, text) for text in (TEXT, OTHER)])
    with pytest.raises(lab.InputError, match="up to 8 different texts"):
        lab.Intervention(patches=[lab.Patch("cross", 0, head, str(head)) for head in range(9)])


def test_a_patchs_text_is_never_opened_as_a_picture(subjects):
    with pytest.raises(lab.InputError, match="reads pictures"):
        subjects("ViTForImageClassification").run(edit=lab.Intervention(patches=[lab.Patch("encoder", 0, 0, "a.png")]))


def test_only_rows_that_differ_from_the_first_copys_are_multiplied():
    linear, x = torch.nn.Linear(8, 6), torch.randn(1, 5, 8).repeat(10, 1, 1)
    x[3, 2:] += 1
    with torch.no_grad(), FlopCounterMode(display=False) as counter, SharedRows(10):
        found = linear(x)
    torch.testing.assert_close(found, linear(x))
    assert counter.get_total_flops() == 2 * 8 * 6 * (5 + 3)
