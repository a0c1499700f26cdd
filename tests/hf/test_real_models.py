"""What is known of the real models holds."""

import io

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from PIL import Image

import attention_lab as lab
from attention_lab.experiments import schemes
from attention_lab.runners.hf.presets import capabilities
from attention_lab.runners.samples import sample_picture
from attention_lab.ui.serving.models import PRESETS

transformers = pytest.importorskip("transformers")
pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def load(hub_folder):
    """Keeps only the last: together they are gigabytes."""
    kept = {}

    def load(preset):
        if preset not in kept:
            kept.clear()
            kept[preset] = lab.load(hub_folder(PRESETS[preset]["name"]), "cpu")
        assert kept[preset].can == capabilities(PRESETS[preset])
        return kept[preset]

    return load


def check_words(model):
    weights, _, words = lab.by_word(next(iter(model.run("unbelievably Grüße 🙂").attention.values())))
    assert [word for word in words if word not in ("[CLS]", "[SEP]", "</s>")] == ["unbelievably", "Grüße", "🙂"]
    assert_allclose(weights.sum(axis=-1), 1, atol=1e-5)


def eager(model, **inputs):
    reference = type(model.model).from_pretrained(model.name, attn_implementation="eager", dtype=torch.float32)
    with torch.no_grad():
        return reference(**inputs, output_attentions=True)


def test_bert(load):
    model = load("bert-base-uncased")
    check_words(model)
    run = model.run("The chef cooked a delicious meal in the small kitchen.")
    weights, tokens = run.attention["encoder"].weights, run.attention["encoder"].key_tokens
    assert_allclose(weights, torch.cat(eager(model, input_ids=torch.tensor([run.source.ids])).attentions), atol=1e-5)
    assert weights[7, 10, tokens.index("a"), tokens.index("meal")] == pytest.approx(0.88, abs=0.01)
    assert weights[2, 0, 1:-2].argmax(axis=-1).tolist() == list(range(2, len(tokens) - 1))
    assert model.run("dogs chase cats").attention["encoder"].weights[:, :, 1, 3].min() > 0
    assert model.run("The capital of France is [mask].").output == "paris"
    assert model.run("It [MASK].", pair="Yes.").task.inputs["token_type_ids"] == [0] * 5 + [1] * 3
    similar = schemes.added_table(model).effect
    assert np.diagonal(similar, 1).mean() > np.diagonal(similar, 20).mean() + 0.3


def test_gpt2(load):
    model = load("gpt2")
    check_words(model)
    run = model.run("The cat sat", lab.Intervention(heads_off=[lab.Head("decoder", 11, 3)]))
    weights, found = run.before.attention["decoder"].weights, eager(model, input_ids=torch.tensor([run.source.ids]))
    assert weights.shape == (12, 12, 3, 3) and not np.triu(weights, 1).any()
    assert_allclose(weights, torch.cat(found.attentions), atol=1e-5)
    assert run.before.steps[-1].probability == pytest.approx(float(found.logits[0, -1].softmax(-1).max()), abs=1e-4)
    assert abs(run.steps[-1].probability - run.before.steps[-1].probability) > 1e-4
    assert model.run("don’t").attention["decoder"].key_tokens == ["don", "’ 1/2", "’ 2/2", "·t"]
    roses = model.run("Roses are red\n")
    assert roses.source.ids == model.reader.tokenizer("Roses are red\n").input_ids and roses.source.labels[-1] == "↵"
    scores = lab.induction_scores(model)
    assert np.argwhere(scores.induction > 0.8).tolist() == [[5, 1], [5, 5], [6, 9], [7, 2], [7, 10]]
    assert divmod(scores.previous.argmax(), 12) == (4, 11)


def test_t5(load):
    model = load("t5-small")
    check_words(model)
    run = model.run("translate English to German: The house is old.", details=True)
    assert run.output == "Das Haus ist alt."
    found = eager(
        model, input_ids=torch.tensor([run.source.ids]), decoder_input_ids=torch.tensor([run.target.ids[:-1]])
    )
    for kind, attention in run.attention.items():
        assert_allclose(attention.weights, torch.cat(found[f"{kind}_attentions"]), atol=1e-5)
    blanks = model.run("The <extra_id_0> sleeps on the <extra_id_1> every night.")
    assert blanks.output.startswith("<extra_id_0>") and "<extra_id_1>" in blanks.output
    assert "summarize:" in model.run("I like tea.").notices["no_prefix"] and not run.notices
    cells = [lab.inside(run, "encoder", 3, 2, 5, key) for key in range(len(run.source))]
    powers = np.exp([cell.dot + cell.position_bias for cell in cells])
    assert cells[0].divisor == 1
    assert_allclose(cells[0].weights, powers / powers.sum(), atol=1e-4)
    bias = run.attention["encoder"].details.position_bias[0]
    assert_allclose(schemes.relative_bias(model).effect[:, : bias.shape[1], : bias.shape[1]], bias)


def test_bart(hub_folder):
    model, text = lab.load(hub_folder("facebook/bart-base"), "cpu"), "The chef cooked a <mask> in the small kitchen."
    run = model.run(text)
    inputs = model.reader.tokenizer(text, return_tensors="pt")
    reference = transformers.AutoModelForSeq2SeqLM.from_pretrained(model.name, attn_implementation="eager")
    written = reference.generate(**inputs, num_beams=1, max_new_tokens=40)
    assert run.target.ids == written[0].tolist()
    assert run.output == model.reader.tokenizer.decode(written[0], skip_special_tokens=True)
    assert run.output.startswith("The chef cooked a") and "<mask>" not in run.output
    with torch.no_grad():
        found = reference(**inputs, decoder_input_ids=written[:, :-1], output_attentions=True)
    for kind, attention in run.attention.items():
        assert_allclose(attention.weights, torch.cat(found[f"{kind}_attentions"]), atol=1e-5)
    hidden = lab.Intervention(hidden=[lab.Key("encoder", run.source.labels.index("kitchen"))])
    assert "kitchen" in run.output and "kitchen" not in model.edit(run, hidden).output


def test_a_model_with_no_attention_interface(hub_folder):
    model = lab.load(hub_folder("sentence-transformers/all-mpnet-base-v2"), "cpu")
    run = model.run("The chef cooked a delicious meal.", lab.Intervention(hidden=[lab.Key("encoder", 2)]), details=True)
    ids = torch.tensor([run.source.ids])
    for each, mask in ((run.before, None), (run, (torch.arange(len(run.source)) != 2)[None].long())):
        found = eager(model, input_ids=ids, attention_mask=mask).attentions
        assert_allclose(each.attention["encoder"].weights, torch.cat(found), atol=1e-5)


def test_a_reranker_gives_its_score(hub_folder):
    model = lab.load(hub_folder("cross-encoder/ms-marco-MiniLM-L6-v2"), "cpu")
    texts = "What is the capital of France?", "Paris is the capital of France."
    expected = eager(model, **model.reader.tokenizer(*texts, return_tensors="pt")).logits.item()
    assert float(model.run(texts[0], pair=texts[1]).output) == pytest.approx(expected, abs=1e-3)


def test_a_rotary_model_with_grouped_keys(load):
    model = load("SmolLM2-135M-Instruct")
    check_words(model)
    run = model.run("The cat sat on the")
    expected = torch.cat(eager(model, input_ids=torch.tensor([run.source.ids])).attentions)
    assert_allclose(run.attention["decoder"].weights, expected, atol=1e-4)
    scores = schemes.rotary(model).effect
    assert_allclose(scores[:, 1:, 1:], scores[:, :-1, :-1], atol=1e-2)


def test_vit(load):
    model = load("vit-base-patch16-224")
    for name, label in {
        "traffic_light": "traffic light",
        "clock": "analog clock",
        "tennis_ball": "tennis ball",
    }.items():
        run = model.run(sample_picture(name))
        assert run.output == label and len(run.probabilities) == 1000
    found = eager(model, **model.processor(sample_picture(name), return_tensors="pt"))
    assert_allclose(run.attention["encoder"].weights, torch.cat(found.attentions), atol=5e-5)

    # Each is white at the top and black below, once it is upright.
    upright, turn = Image.linear_gradient("L").point(lambda level: 255 * (level < 128)), Image.Exif()
    turn[0x0112] = 6
    see_through = Image.new("RGBA", (64, 64), "black")
    see_through.paste((0, 0, 0, 0), (0, 0, 64, 32))
    files = [(upright.resize((28, 28)), "PNG", {}), (see_through, "PNG", {}), (upright.resize((1, 50)), "PNG", {})]
    for picture, form, options in [
        *files,
        (upright.resize((300, 400)).rotate(90, expand=True), "JPEG", {"exif": turn}),
    ]:
        picture.save(file := io.BytesIO(), form, **options)
        shown = model.run(file.getvalue()).picture
        patches = shown.pixels.reshape(14, 16, 14, 16, 3).mean(axis=(1, 3, 4))
        assert (shown.rows, shown.columns) == (14, 14) and patches[:6].min() > 240 and patches[8:].max() < 15
