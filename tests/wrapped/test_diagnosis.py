"""Every planted bug gets its own finding and no other, and no correct model gets one."""

from functools import partial

import pytest
import torch

import attention_lab as lab
from attention_lab.diagnosis.findings import LESSONS, Finding
from attention_lab.lessons.reading import read_lessons
from attention_lab.locales import languages, speaking
from attention_lab.training.toy.variants import VARIANTS, build_toy
from attention_lab.ui.tabs.links import LinkRequest, open_link

from . import styles
from .styles import ATTENTIONS, GPT, SIZE, WIDTH, WORDS, Classifier, Custom, Tutorial, attend

pytestmark = pytest.mark.filterwarnings("ignore:enable_nested_tensor")
Translator = partial(styles.Translator, layers=1)


def called(module, **options):
    return lab.wrap(module, WORDS, call=partial(module.call, **options))


def turned(module, *masks):
    return lab.wrap(module, WORDS, call=lambda source, target: module(source.T, target.T, *masks))


def every_position(module):
    return lab.wrap(module, WORDS, call=lambda ids: module(ids, ids))


def diagnosed(made):
    found = lab.diagnose(lab.wrap(made, WORDS) if isinstance(made, torch.nn.Module) else made)
    for language in languages():
        with speaking(language):
            assert all(each.line and each.picture and "{" not in each.evidence for each in found) and repr(found)
    return found


CORRECT = {
    **{each.__name__: (partial(Translator, each), []) for each in ATTENTIONS},
    "T5's scale": (partial(Translator, styles.LikeT5), ["other_scale"]),
    "no tokenizer, padding is 1": (lambda: lab.wrap(Translator()), []),
    "batch first": (lambda: called(Tutorial(batch_first=True, norm_first=True)), []),
    "call with no padding mask": (lambda: called(Tutorial(), padding=False), ["no_padding_argument"]),
    "call that only turns the ids": (lambda: turned(Tutorial()), ["no_causal_argument", "no_padding_argument"]),
    "a mask of ones unless given": (styles.MaskOptional, []),
    "GPT": (GPT, []),
    "GPT, fused": (lambda: every_position(GPT(flash=True)), []),
    "GPT, positions start at zero": (partial(GPT, positions="zeros", layers=1), []),
    "GPT, weights so small that it reads evenly": (partial(GPT, spread=0.003), []),
    "GPT with no positions": (partial(GPT, positions=None), ["causal_order"]),
    "mean pooling": (Classifier, []),
    "a learned first token": (partial(Classifier, "token"), []),
    "attention pooling": (partial(Classifier, "attention"), []),
    "rotary alone": (partial(Classifier, attention=styles.Rotary, positions=False), []),
    "relative alone": (
        partial(Classifier, attention=partial(styles.LikeT5, relative=True), positions=False),
        ["other_scale"],
    ),
    "tagger": (partial(Classifier, None), []),
    "bidirectional": (partial(Classifier, None, outputs=SIZE), ["both_ways"]),
    "masked language model": (lambda: lab.wrap(Classifier(None, outputs=SIZE), ["[MASK]", *WORDS[1:]]), []),
    "half precision": (lambda: Translator().bfloat16(), []),
}
del CORRECT["LikeT5"]

BROKEN = {
    "experts, then a softmax": (styles.Builtin, "softmax_twice", "ends_in_softmax"),
    "no causal mask": (partial(Translator, bug="no_causal"), "sees_future", "future"),
    "None for the mask": (lambda: turned(Tutorial(), None), "sees_future", "future"),
    "GPT, last logits": (partial(GPT, causal=False), "sees_future", "looks_ahead"),
    "GPT, fused": (lambda: every_position(GPT(flash=True, causal=False)), "sees_future", "future"),
    "said to be causal": (lambda: lab.wrap(Classifier(None, outputs=SIZE), causal=True), "sees_future", "future"),
    "none in cross attention": (partial(Translator, bug="no_cross_padding"), "padding_leaks", "pad_read"),
    "mean over padding": (partial(Classifier, bug="pools_padding"), "padding_leaks", "pad_elsewhere"),
    "positions by batch": (partial(Classifier, "token", bug="positions_by_batch"), "no_positions", "swap"),
    "tagger, no positions": (partial(Classifier, None, bug="no_positions"), "no_positions", "swap"),
    "one causal layer, no positions": (partial(GPT, positions=None, layers=1), "no_positions", "swap"),
    **{
        f"√d_model, {each.__name__}": (partial(Translator, each, "d_model"), "wrong_scale", "by_d_model")
        for each in (styles.Matmul, styles.Einsum, styles.Bmm, styles.HeadByHead)
    },
    "unscaled": (partial(Translator, bug="unscaled"), "wrong_scale", "unscaled"),
    "multiplied": (partial(Classifier, bug="multiplied"), "wrong_scale", "multiplied"),
    "over heads": (partial(Classifier, bug="over_heads"), "softmax_axis", "row_sums"),
    "keys viewed, not transposed": (partial(Classifier, bug="keys_viewed"), "heads_mixed", "turned"),
    "half precision": (lambda: Translator(bug="no_causal").bfloat16(), "sees_future", "future"),
    "listed heads": (
        partial(Classifier, "mean", styles.HeadByHead, "listed_heads"),
        "unregistered_layers",
        "unregistered",
    ),
}

TOYS = {
    "healthy": [],
    "pre_norm": [],
    "no_projections": ["unused_layers"],
    "split": ["heads_mixed"],
    "merge": ["heads_mixed"],
    "mask_axis": ["padding_leaks"],
    "no_causal_mask": ["sees_future"],
    "no_positions": ["no_positions"],
    "norm_axis": ["sees_future", "padding_leaks"],
    "plain_list": ["unregistered_layers"],
    "d_model_scale": ["wrong_scale"],
    "no_scale": ["wrong_scale"],
}


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_model_gets_no_finding(name):
    make, notes = CORRECT[name]
    found = diagnosed(make())
    assert (found, [each.name for each in found.remarks]) == ([], notes)


@pytest.mark.parametrize("name", BROKEN)
def test_a_planted_bug_gets_its_finding_and_no_other(name):
    make, *expected = BROKEN[name]
    assert [[each.name, each.form] for each in diagnosed(make())] == [expected]


@pytest.mark.parametrize("variant", ["healthy", *VARIANTS])
def test_each_toy_of_the_train_tab_gets_its_finding(variant):
    assert [each.name for each in lab.diagnose(build_toy(variant))] == TOYS[variant]


class WithOneMoreLayer(torch.nn.Module):
    def __init__(self, layer):
        super().__init__()
        self.words, self.positions = torch.nn.Embedding(SIZE, WIDTH), torch.nn.Embedding(16, WIDTH)
        self.encoder = torch.nn.TransformerEncoder(layer, 2)

    def forward(self, ids):
        states = self.words(ids) + self.positions(torch.arange(ids.size(1)))
        return self.encoder(states, src_key_padding_mask=ids == styles.PAD)[:, 0, :3]


class Forgetful(WithOneMoreLayer):
    def __init__(self, make):
        super().__init__(make())
        self.last = make()


class KeepsItsPattern(WithOneMoreLayer):
    def __init__(self, make):
        super().__init__(pattern := make())
        self.layer = pattern


@pytest.mark.parametrize(("design", "forms"), [(Forgetful, ["never_called"]), (KeepsItsPattern, [])])
def test_a_layer_beside_the_list_is_unused_unless_the_list_may_be_its_copies(design, forms):
    module = design(partial(torch.nn.TransformerEncoderLayer, WIDTH, 2, 32, batch_first=True))
    assert [each.form for each in diagnosed(module)] == forms


def test_a_trained_model_gets_no_finding(tiny_translating):
    assert lab.diagnose(tiny_translating.model) == []


@pytest.mark.parametrize(
    ("bug", "causes", "code"),
    [
        ("mask_after", ["after", "after"], "scores.softmax("),
        ("mask_dropped", ["dropped", "dropped"], "scores.masked_fill(~mask, -1e9)"),
        ("mask_weak", ["weak", "weak"], "-1e-9"),
        ("off_by_one", ["one_ahead"], "tril"),
        ("other_pad", ["other_id"], "source !="),
    ],
)
def test_a_mask_that_is_there_is_told_what_is_wrong_with_it(bug, causes, code):
    found = diagnosed(Translator(bug=bug))
    assert [each.cause for each in found] == causes
    assert code in found[0].line.code


@pytest.mark.parametrize(("bug", "more"), [("inverted", ["nan_row"]), ("inverted_finite", [])])
def test_an_inverted_mask_is_named_and_word_order_is_not_blamed(bug, more):
    found = diagnosed(Translator(bug=bug))
    assert [each.form for each in found] == ["inverted", "pad_inverted", *more]
    assert found[0].picture.cells[0] == [0, 1, 1, 1]


@pytest.mark.parametrize(
    ("mix", "name", "form"),
    [
        (lambda x: attend(x.unflatten(-1, (3, -1))).flatten(2), "heads_mixed", "between_heads"),
        (lambda x: attend(torch.nn.Linear(WIDTH, WIDTH)(x)), "random_in_eval", "draws"),
        (lambda x: (x @ x.mT / WIDTH**0.5).softmax(-1).softmax(-1) @ x, "softmax_twice", "weights_twice"),
        (lambda x: attend(x - x.mean(dim=0) / 2), "batch_mixed", "batch_any"),
        (lambda x: attend(torch.nn.LayerNorm(WIDTH)(x)), "unregistered_layers", "not_held"),
        (lambda x: attend(x).log(), "not_a_number", "nan_output"),
    ],
)
def test_a_finding_points_at_the_line_that_made_the_tensor(mix, name, form):
    (found,) = (each for each in diagnosed(lab.wrap(Custom(mix))) if each.name == name)
    assert found.form == form
    assert form in found.line.code or found.line.function == "attend"


def test_a_bare_matrix_for_each_head_that_makes_both_q_and_k_is_found():
    w_q, w_v = (torch.nn.Parameter(torch.randn(3, WIDTH, WIDTH // 3) / WIDTH**0.5) for _ in range(2))

    def mix(x):
        q, k, v = (torch.einsum("btd,hde->bhte", x, each) for each in (w_q, w_q, w_v))
        return ((q @ k.mT / q.size(-1) ** 0.5).softmax(-1) @ v).transpose(1, 2).flatten(2)

    (found,) = (each for each in diagnosed(lab.wrap(Custom(mix))) if each.name == "same_projection")
    assert "einsum" in found.line.code


def test_the_picture_marks_the_predictions_that_a_later_token_moved():
    (finding,) = diagnosed(Translator(bug="no_causal"))
    assert finding.picture.marked == torch.ones(3, 4).tril().bool().tolist()
    assert all(line in str(finding) for line in str(finding.picture).splitlines())


def test_a_split_and_a_merge_that_undo_each_other_are_both_found_with_their_lines():
    split, merge = diagnosed(Classifier(bug="split_and_merge"))
    assert "[1, 7, 24] is reshaped straight to [1, 3, 7, 8]" in split.evidence
    assert "[1, 3, 7, 8] is reshaped straight to [1, 7, 24]" in merge.evidence
    assert merge.line.code == "return self.o(heads.reshape(len(x), -1, WIDTH))"
    assert str(merge.line).startswith("Matmul.forward, styles.py:")


def test_the_evidence_is_what_anyone_can_measure():
    module = Translator(bug="listed", layers=2)
    held = sum(each.numel() for layer in module.encoder.layers for each in layer.norms[2].parameters())
    lost = sum(
        each.numel() for s in (module.encoder, module.decoder) for layer in s.layers for each in layer.parameters()
    )
    (finding,) = diagnosed(module)
    # An encoder layer does not use its third norm.
    assert finding.values["count"] == lost - held
    assert "encoder.layers[0], encoder.layers[1], decoder.layers[0]" in finding.evidence
    (finding,) = diagnosed(Translator(bug="no_causal"))
    assert finding.values["prediction"] < finding.values["changed"]
    assert f"by {finding.values['by']:.3g}." in finding.evidence


def test_a_findings_link_opens_its_lesson_on_the_first_steps_scene():
    lessons = read_lessons()
    for finding in (Finding(name, "") for name in (*LESSONS, "unused_layers")):
        state = open_link(None, LinkRequest(link=finding.link.removeprefix("#")))
        assert state["lesson"] == {"id": finding.lesson, "step": 0}
        assert state["tab"] == lessons[finding.lesson].steps[0].show["tab"]


def test_a_loaded_model_is_refused(tiny_classifying):
    with pytest.raises(lab.InputError, match="your own torch module"):
        lab.diagnose(tiny_classifying)
