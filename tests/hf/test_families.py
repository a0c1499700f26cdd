"""Each family against transformers' own eager attention, on tiny random models."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import attention_lab as lab
from attention_lab.experiments import survey
from attention_lab.runners.hf import seq2seq
from attention_lab.runners.samples import sample_picture

transformers = pytest.importorskip("transformers")
pytestmark = pytest.mark.filterwarnings("ignore:Recommended")

TEXT, CAPTIONS = "The cat [MASK] the dog.", ["a cat on a door", "tea"]
CASES = {
    "BertForMaskedLM": (TEXT, {"pair": "I like tea."}),
    "DistilBertForSequenceClassification": (TEXT, {}),
    "RobertaForMaskedLM": (TEXT, {}),
    "AlbertForMaskedLM": (TEXT, {}),
    "MPNetForMaskedLM": (TEXT, {}),
    "DebertaV2ForSequenceClassification": (TEXT, {}),
    "GPT2LMHeadModel": ("The cat saw the", {"new_tokens": 4}),
    "LlamaForCausalLM": ("The cat saw the", {"new_tokens": 4}),
    "T5ForConditionalGeneration": ("The cat saw the dog.", {}),
    "BartForConditionalGeneration": ("The cat saw the dog.", {"target": "Die Katze sah den Hund."}),
    "MarianMTModel": ("The cat saw the dog.", {"target": "Я люблю чай."}),
    "ViTForImageClassification": (sample_picture("clock"), {}),
    "CLIPModel": (sample_picture("clock"), {"captions": CAPTIONS}),
}


class Case:
    def __init__(self, architecture, folder):
        self.model, (self.first, self.given) = lab.load(folder, "cpu"), CASES[architecture]
        self.fresh = lambda: getattr(transformers, architecture).from_pretrained(folder, attn_implementation="eager")

    def run(self, edits=None, **more):
        return self.model.run(self.first, edits, **self.given, **more)

    def eager(self, run, reference=None):
        """The weights by kind, and the probabilities that `probabilities_of` gives for a run."""
        task, ids, tokenizer = (
            self.model.can.purpose,
            lambda each: torch.tensor([each.ids]),
            getattr(self.model, "reader", None),
        )
        if task == "continue":
            inputs = {"input_ids": ids(run.target[:-1])}
        elif "cross" in run.attention:
            inputs = {"input_ids": ids(run.source), "decoder_input_ids": ids(run.target[:-1])}
        elif run.picture:
            inputs = dict(self.model.processor(self.first, return_tensors="pt"))
            if task == "captions":
                inputs |= tokenizer.tokenizer(CAPTIONS, padding=True, return_tensors="pt", return_token_type_ids=False)
        else:
            inputs = tokenizer.tokenizer(self.first, self.given.get("pair"), return_tensors="pt")
        with torch.no_grad():
            found = (reference or self.fresh())(**inputs, output_attentions=True)
        if task == "captions":
            weights = {"encoder": found.vision_model_output.attentions, "decoder": found.text_model_output.attentions}
            return weights, found.logits_per_image[0].softmax(-1)
        p = found.logits[0].softmax(-1)
        if "cross" in run.attention:
            weights = {kind: found[f"{kind}_attentions"] for kind in ("encoder", "decoder", "cross")}
        else:
            weights = {"decoder" if task == "continue" else "encoder": found.attentions}
        if run.target:
            return weights, p[range(len(p)), run.target.ids[1:]]
        return weights, p[run.source.labels.index("[MASK]")] if task == "fill" else p


def probabilities_of(run):
    return list(run.probabilities.values()) or [step.probability for step in run.steps]


@pytest.fixture(autouse=True)
def short_answers(monkeypatch):
    """A model with random weights never ends its answer."""
    monkeypatch.setattr(seq2seq, "LONGEST_ANSWER", 10)


@pytest.fixture(scope="module", params=CASES)
def case(request, tiny_hub):
    return Case(request.param, tiny_hub(request.param))


def test_weights_and_outputs_are_those_of_eager_attention(case):
    run = case.run()
    weights, probabilities = case.eager(run)
    assert list(run.attention) == list(weights)
    for kind, layers in weights.items():
        assert_allclose(run.attention[kind].weights, torch.stack(layers)[:, 0], atol=1e-5)
        assert np.triu(run.attention[kind].mask, 1).any() == (kind != "decoder")
    assert_allclose(probabilities_of(run), probabilities, atol=1e-5)


def test_a_head_off_changes_the_output_as_zeroing_its_slice_of_w_o_does(case):
    for kind in case.model.sizes:
        run = case.run(lab.Intervention(heads_off=[lab.Head(kind, layer, 1) for layer in range(2)]), details=True)
        reference, names = case.fresh(), {each.data_ptr(): name for name, each in case.model.model.named_parameters()}
        d_k = run.attention[kind].details.q.shape[-1]
        for layer in range(2):
            matrix, _ = case.model.projection(kind, layer)
            weight = reference.get_parameter(names[matrix.data_ptr()]).data
            (weight if matrix.is_contiguous() else weight.T)[d_k : 2 * d_k] = 0
        assert_allclose(probabilities_of(run), case.eager(run, reference)[1], atol=1e-5)
        assert probabilities_of(run) != probabilities_of(run.before)


def test_the_arithmetic_shown_gives_the_weights_shown_under_edits(case):
    for kind in case.model.sizes:
        run = case.run(lab.Intervention(blocked=[lab.Cell(kind, 1, 0)], temperature=2), details=True)
        attention = run.attention[kind]
        details = attention.details
        bias = 0 if details.position_bias is None else details.position_bias
        powers = np.exp(details.q.astype(float) @ details.k.mT / details.divisor + bias) * attention.mask
        assert_allclose(attention.weights, powers / powers.sum(axis=-1, keepdims=True), atol=1e-5)
        assert_allclose(details.heads, attention.weights @ details.v, atol=1e-5)
        assert not attention.weights[:, :, 1, 0].any()
        # DeBERTa adds up three products, and T5 does not scale.
        d_k = details.q.shape[-1] * (3 if "deberta" in case.model.model.config.model_type else 1)
        assert details.divisor == pytest.approx(2 * (1 if case.model.can.purpose == "text" else d_k**0.5))


def test_importance_and_roles_come_for_every_head(case, tmp_path, monkeypatch):
    (few := tmp_path / "survey.json").write_text(json.dumps(json.loads(survey.SURVEY.read_bytes())[:12]))
    monkeypatch.setattr(survey, "SURVEY", few)
    importance, roles = lab.head_importance(case.model, case.first, **case.given), lab.head_roles(case.model)
    for kind, size in case.model.sizes.items():
        assert importance[kind].shape == roles[kind].shares["special"].shape == size
        assert importance[kind].all()


def test_requests_at_once_never_see_each_others_edits(case):
    kind = next(iter(case.model.sizes))
    edits = [lab.Intervention(heads_off=[lab.Head(kind, 0, head)]) for head in range(3)] * 2
    with ThreadPoolExecutor(6) as pool:
        together = [probabilities_of(run) for run in pool.map(case.run, edits)]
    assert together == [probabilities_of(case.run(each)) for each in edits]


@pytest.mark.parametrize("architecture", ["GPT2LMHeadModel", "LlamaForCausalLM", "T5ForConditionalGeneration"])
def test_writing_with_the_cache_is_generate_and_under_an_edit_is_what_whole_passes_give(tiny_hub, architecture):
    case = Case(architecture, tiny_hub(architecture))
    run = case.run()
    written = list(run.task.answer)
    generated = case.fresh().generate(torch.tensor([run.source.ids]), max_new_tokens=len(written), do_sample=False)
    assert generated[0, -len(written) :].tolist() == written

    edits = lab.Intervention(masks=[lab.Mask("decoder", "window", 1)], heads_off=[lab.Head("decoder", 0)])
    output = case.run(edits).output
    assert output != run.output
    if case.model.can.purpose == "continue":
        text = case.first
        for _ in range(4):
            text += case.model.run(text, edits).output
        assert text == case.first + output


def test_sampling_keeps_to_the_top_k_follows_the_temperature_and_repeats_with_its_seed(tiny_hub):
    model = lab.load(tiny_hub("GPT2LMHeadModel"), "cpu")
    (first, p), (second, q), *_ = model.run("The cat").steps[-1].candidates
    drawn = [model.run("The cat", temperature=0.5, top_k=2, seed=seed).steps[-1].token for seed in range(200)]
    assert set(drawn) == {first, second}
    assert drawn.count(first) / 200 == pytest.approx(p**2 / (p**2 + q**2), abs=0.1)
    longer, shorter = (model.run("The cat", new_tokens=count, temperature=2).output for count in (6, 3))
    assert longer.startswith(shorter)


def test_a_hidden_patch_can_be_anything(tiny_hub):
    model, picture = lab.load(tiny_hub("ViTForImageClassification"), "cpu"), sample_picture("clock").resize((32, 32))
    other = picture.copy()
    other.paste("black", (16, 8, 24, 16))
    hidden = lab.Intervention(hidden=[lab.Key("encoder", model.run(picture).source.labels.index("1,2"))])
    first, second = (model.run(each, hidden) for each in (picture, other))
    assert_allclose(probabilities_of(first), probabilities_of(second), atol=1e-6)
    assert probabilities_of(first.before) != probabilities_of(second.before)
    np.testing.assert_array_equal(second.picture.pixels, np.asarray(other))


def test_clip_shows_the_caption_that_is_asked_for_and_its_cells_stay_in_that_one(tiny_hub):
    model = lab.load(tiny_hub("CLIPModel"), "cpu")
    captions, edits = [*CAPTIONS, "the dog"], lab.Intervention(blocked=[lab.Cell("decoder", 2, 1)])
    run = model.run(sample_picture("clock"), edits, captions=captions, target="tea")
    assert run.attention["decoder"].key_tokens == ["[CLS]", "tea", "[SEP]"]
    odds = [each.probabilities[captions[0]] / each.probabilities["the dog"] for each in (run, run.before)]
    assert odds[0] == pytest.approx(odds[1], rel=1e-4) and run.probabilities != run.before.probabilities


@pytest.mark.parametrize(
    ("architecture", "first", "given", "message"),
    [
        ("BertForMaskedLM", "tea " * 600, {}, "602 tokens.*512"),
        ("BertForMaskedLM", " \u200b", {}, "Type a sentence"),
        ("BertForMaskedLM", "tea", {"target": "Tee"}, "no target"),
        ("BertForMaskedLM", "tea", {"intervention": lab.Intervention(positions_off=["encoder"])}, "Positions"),
        ("GPT2LMHeadModel", "tea", {"new_tokens": 513}, "1 to 512"),
        ("GPT2LMHeadModel", "tea", {"temperature": float("nan")}, "0 to 10"),
        ("GPT2LMHeadModel", "tea " * 1022, {"new_tokens": 9}, "9 more"),
        ("GPT2LMHeadModel", "tea", {"intervention": lab.Intervention(heads_off=[lab.Head("encoder", 0)])}, "It has"),
        ("CLIPModel", sample_picture("clock"), {"captions": ["tea", "tea "]}, "2 to 8"),
        ("ViTForImageClassification", "a cat", {}, "no picture file"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_bad_input_gets_a_message(tiny_hub, architecture, first, given, message):
    with pytest.raises(lab.InputError, match=message):
        lab.load(tiny_hub(architecture), "cpu").run(first, **given)
