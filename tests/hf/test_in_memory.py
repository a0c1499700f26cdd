"""lab.load on a Hugging Face model that the user already holds."""

import pytest
import torch
from numpy.testing import assert_allclose

import attention_lab as lab
from attention_lab.runners.samples import sample_picture

transformers = pytest.importorskip("transformers")
pytestmark = pytest.mark.filterwarnings("ignore:Recommended")

CASES = {
    "BertForMaskedLM": ("I like [MASK].", {}),
    "DistilBertForSequenceClassification": ("I like tea.", {}),
    "BertForTokenClassification": ("I like tea.", {}),
    "GPT2LMHeadModel": ("I like", {"new_tokens": 3}),
    "MarianMTModel": ("tea", {}),
    "ViTForImageClassification": (sample_picture("clock"), {}),
    "CLIPModel": (sample_picture("clock"), {"captions": ["a cat", "tea"]}),
}


def state_of(model):
    modules = [(each.training, len(each._forward_hooks), len(each._forward_pre_hooks)) for each in model.modules()]
    parameters = [(each.requires_grad, each.grad, each.dtype, each.tolist()) for each in model.parameters()]
    return modules, parameters, model.config.to_dict(), model.config._attn_implementation


def same(run, other):
    assert (run.output, run.probabilities) == (other.output, pytest.approx(other.probabilities, abs=1e-5))
    for kind, attention in other.attention.items():
        assert_allclose(run.attention[kind].weights, attention.weights, atol=1e-5)


@pytest.mark.parametrize("architecture", CASES)
def test_it_runs_as_its_folder_does_and_is_left_as_it_was(tiny_hub, architecture):
    folder, (first, given) = tiny_hub(architecture), CASES[architecture]
    mine = getattr(transformers, architecture).from_pretrained(folder).train()
    before, model = state_of(mine), lab.load(mine)
    edits = lab.Intervention(heads_off=[lab.Head(kind, 0, 1) for kind in model.sizes])
    same(model.run(first, edits, **given), lab.load(folder, "cpu").run(first, edits, **given))
    assert state_of(mine) == before


def test_it_is_the_model_in_memory_that_runs_and_its_weights_are_not_copied(tiny_hub):
    mine = transformers.AutoModelForCausalLM.from_pretrained(tiny_hub("GPT2LMHeadModel"))
    model = lab.load(mine)
    before = model.run("I like").output
    mine.transformer.ln_f.weight.data.neg_()
    assert model.run("I like").output != before


def test_half_precision_and_output_settings_stay_the_users(tiny_hub):
    options = {"dtype": torch.bfloat16, "attn_implementation": "eager", "output_attentions": True, "return_dict": False}
    mine = transformers.AutoModel.from_pretrained(tiny_hub("BertForMaskedLM"), **options)
    before, run = state_of(mine), lab.load(mine).run("I like tea.")
    assert state_of(mine) == before
    expected = mine.float()(torch.tensor([run.source.ids]), return_dict=True).attentions
    assert_allclose(run.attention["encoder"].weights, torch.cat(expected).detach(), atol=1e-5)


def test_a_model_with_no_output_layer_gets_its_tied_one_or_is_refused(tiny_hub):
    folder = tiny_hub("GPT2LMHeadModel")
    same(lab.load(transformers.AutoModel.from_pretrained(folder)).run("I like"), lab.load(folder, "cpu").run("I like"))
    with pytest.raises(lab.InputError, match="AutoModelForCausalLM"):
        lab.load(transformers.AutoModel.from_pretrained(tiny_hub("LlamaForCausalLM")))


def test_a_model_made_from_a_config_needs_its_tokenizer_given(tiny_hub):
    class Mine(transformers.BertForMaskedLM):
        pass

    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_hub("BertForMaskedLM"))
    sizes = {"hidden_size": 8, "num_attention_heads": 2, "num_hidden_layers": 1, "intermediate_size": 8}
    mine = Mine(transformers.BertConfig(vocab_size=len(tokenizer), **sizes))
    for wrong in (None, ["a", "list"]):
        with pytest.raises(lab.InputError, match="tokenizer=tokenizer"):
            lab.load(mine, tokenizer=wrong)
    tokenizer("tea", truncation=True, max_length=4)
    assert lab.load(mine, tokenizer=tokenizer).run("I like [MASK].").attention["encoder"].weights.shape == (1, 2, 6, 6)
    assert tokenizer.backend_tokenizer.truncation["max_length"] == 4


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (torch.nn.Linear(2, 2), {}, r"Linear.*lab\.wrap"),
        (None, {}, "not NoneType"),
        ("translator", {"tokenizer": ["a"]}, "already in memory"),
    ],
)
def test_anything_else_is_told_where_to_go(given, options, message):
    with pytest.raises(lab.InputError, match=message):
        lab.load(given, **options)


@pytest.mark.parametrize("change", ["bfloat16", "moved after loading", "compiled"])
def test_it_follows_a_model_that_goes_on_training(tiny_hub, change):
    mine = transformers.AutoModelForCausalLM.from_pretrained(tiny_hub("GPT2LMHeadModel")).train()
    mine.to(torch.bfloat16 if change == "bfloat16" else torch.float32)
    model = lab.load(torch.compile(mine) if change == "compiled" else mine, accelerate=True)
    before, version = model.run("I like", new_tokens=3), model.version
    mine.to(torch.float64 if change == "moved after loading" else mine.dtype)
    mine(ids := torch.tensor([before.target.ids]), labels=ids.flip(-1)).loss.backward()
    torch.optim.AdamW(mine.parameters(), 0.3, fused=True).step()
    run = model.run("I like", new_tokens=3)
    assert mine.training and model.version != version and run.output != before.output
    expected = mine.eval().float()(torch.tensor([run.target.ids[:-1]])).logits[0].softmax(dim=-1).detach()
    assert_allclose([step.probability for step in run.steps], expected[range(4), run.target.ids[1:]], atol=1e-4)
