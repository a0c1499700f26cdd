"""Each design opens with no adapter, gives its own answer, and gets a finding for each bug and for nothing else."""

import numpy as np
import pytest
import torch
from PIL import Image

import attention_lab as lab

from . import designs
from .designs import BUGS, FIXED, Vision
from .styles import HEADS, WORDS

pytestmark = pytest.mark.filterwarnings("ignore:enable_nested_tensor", "ignore:.*nested tensors")
SOURCE, TARGET = torch.tensor([[4, 5, 6, 7, 8]]), torch.tensor([[2, 9, 10, 3]])


def planted():
    """Every design with every bug is slow. The quick ones still have each bug and each design."""
    for row, (design, bugs) in enumerate(BUGS.items()):
        for column, (bug, name) in enumerate(bugs.items()):
            quick = (row + column) % 13 == 0 or bug in ("tiled", "batch_first")
            marks = () if quick else pytest.mark.full
            yield pytest.param(design, bug, name, id=f"{design.__name__}-{bug}", marks=marks)


@pytest.mark.parametrize("design", [each for each in BUGS if each is not Vision], ids=lambda each: each.__name__)
def test_a_correct_design_opens_unaided_with_its_own_answer_and_no_finding(design):
    model = lab.wrap(module := design(), WORDS)
    found = lab.diagnose(model)
    assert (found, found.notes) == ([], [])
    with torch.no_grad():
        own = module.eval().usual(SOURCE, TARGET[:, :-1])[0].log_softmax(dim=-1)
    given = {"text": {"target": TARGET}, "continuation": {"new_tokens": 1}}.get(model.can.answers, {})
    run = model.run("a b c d e", states=True, **given)
    torch.testing.assert_close(torch.tensor(run.logits).log_softmax(dim=-1).view(own.shape), own, atol=1e-4, rtol=0)
    assert "no_causal_mask" not in run.notices
    for attention in run.attention.values():
        np.testing.assert_allclose(attention.weights.sum(axis=-1), 1, atol=1e-5)


@pytest.mark.parametrize(("design", "bug", "name"), [*planted()])
def test_a_planted_bug_is_named_with_a_line_and_a_picture(design, bug, name):
    (finding,) = lab.diagnose(lab.wrap(design(bug), None if design is Vision else WORDS))
    assert finding.name == name
    assert finding.line.file == designs.__file__
    assert finding.picture.caption.split()[0] in str(finding)


def test_a_fixed_length_is_filled_with_padding_that_is_drawn_only_if_it_is_read():
    assert lab.wrap(designs.FixedTranslator(), WORDS).run("a b").attention["encoder"].key_tokens == ["a", "b"]
    run = lab.wrap(designs.Flattening("padding_dropped"), WORDS).run("a b")
    assert run.attention["encoder"].key_tokens == ["a", "b"] + ["<pad>"] * (FIXED - 2)
    assert "padded" in run.notices


def test_the_row_after_the_padding_of_a_fixed_length_is_not_called_the_next_token():
    class LastRow(designs.FixedGPT):
        def forward(self, idx):
            return super().forward(idx)[:, -1]

    assert lab.wrap(LastRow(), WORDS).can.answers == "label"


def test_an_edit_reaches_a_model_with_a_fixed_length():
    module = designs.FixedTranslator().eval()
    run = lab.wrap(module, WORDS).run("a b c", lab.Intervention(hidden=[lab.Key("encoder", 1)]), target=TARGET)
    own = module.usual(torch.tensor([[4, 1, 6]]), TARGET[:, :-1])[0].softmax(dim=-1)[range(3), TARGET[0, 1:]]
    assert [step.probability for step in run.steps] == pytest.approx(own.tolist(), abs=1e-5)


def test_a_model_that_reads_strings_needs_no_tokenizer_if_it_holds_one():
    run = lab.wrap(designs.StringTranslator()).run("a b", target="c")
    assert (run.attention["cross"].query_tokens, run.attention["cross"].key_tokens) == (["<s>", "c"], ["a", "b"])
    assert lab.wrap(designs.StringClassifier(), WORDS).run("a b").source.labels == ["⟨+⟩", "a", "b", "⟨+⟩"]


def test_a_model_that_takes_pictures_has_a_token_for_each_patch():
    module, pixels = Vision().eval(), torch.randint(256, (12, 12, 3), dtype=torch.uint8)
    picture, plain = Image.fromarray(pixels.numpy()), pixels.permute(2, 0, 1)[None] / 255
    run = (model := lab.wrap(module, labels=["x", "y", "z"])).run(picture)
    assert list(run.probabilities.values()) == pytest.approx(module(plain)[0].softmax(dim=0).tolist(), abs=1e-5)
    assert run.attention["encoder"].key_tokens[:5] == ["⟨+⟩", "0,0", "0,1", "0,2", "1,0"]
    assert (run.picture.pixels == pixels.numpy()).all() and "plain_pixels" in run.notices
    assert lab.diagnose(model) == []
    run = lab.wrap(module, lambda image: torch.tensor(np.array(image)).permute(2, 0, 1) / 100 - 1).run(picture)
    own = module(plain * 2.55 - 1)[0].softmax(dim=0).tolist()
    assert (list(run.probabilities.values()), run.notices) == (pytest.approx(own, abs=1e-5), {})


def test_a_picture_says_how_many_tokens_come_before_its_patches():
    class NoToken(Vision):
        def forward(self, images):
            return self.head(self.layers(self.words(images).flatten(2).mT + self.pos_embedding[1:]).mean(dim=1))

    assert [lab.wrap(each()).run(torch.rand(3, 12, 12)).picture.first for each in (Vision, NoToken)] == [1, 0]


def test_layers_that_are_all_given_the_embedding_are_still_drawn_as_layers():
    assert lab.wrap(designs.Segments("same_input"), WORDS).sizes == {"encoder": (2, HEADS)}


@torch.no_grad()
def test_padding_that_is_masked_but_reaches_the_answer_is_drawn_and_edited():
    module = designs.Flattening().eval()
    run = lab.wrap(module, WORDS).run("a b", lab.Intervention(heads_off=[lab.Head("encoder", 1)]))
    module.layers.blocks[1].attention.w_o.weight.zero_()
    expected = module.usual(torch.tensor([[WORDS.index("a"), WORDS.index("b")]]), None)[0].softmax(dim=-1)
    assert list(run.probabilities.values()) == pytest.approx(expected.tolist(), abs=1e-5)
    assert len(run.source) == designs.FIXED and "padded" in run.notices


class WithRegisters(designs.Vision):
    def __init__(self):
        super().__init__()
        self.registers = torch.nn.Parameter(torch.randn(1, 4, designs.WIDTH))

    def forward(self, images):
        x = torch.cat([self.token.expand(1, 1, -1), self.words(images).flatten(2).mT], dim=1) + self.pos_embedding
        return self.head(self.layers(torch.cat([x, self.registers], dim=1))[:, 0])


def test_registers_are_labelled_and_patches_by_column_are_not_drawn_by_row():
    labels = lab.wrap(WithRegisters()).run(torch.rand(3, 12, 12)).source.labels
    assert labels[:2] == ["⟨+⟩", "0,0"] and labels[-5:] == ["2,2", *["⟨+⟩"] * 4]
    turned = designs.Vision()
    with pytest.raises(lab.InputError, match="column by column"):
        lab.wrap(turned, call=lambda images: turned(images.mT))
