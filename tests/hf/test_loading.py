import shutil

import pytest

import attention_lab as lab
from attention_lab.locales import speaking
from attention_lab.runners.hf.presets import capabilities
from attention_lab.ui.serving.models import PRESETS
from attention_lab.ui.tabs.settings import _name

pytest.importorskip("transformers")


def test_a_model_with_no_known_head_shows_its_attention_and_says_so(tiny_hub):
    model = lab.load(tiny_hub("BertModel"), "cpu")
    run = model.run("I like tea.")
    assert (run.output, list(run.notices)) == ("", ["no_head"]) and run.attention["encoder"].weights.shape[:2] == (2, 4)
    with pytest.raises(lab.InputError, match="This model has no output layer"):
        lab.head_importance(model, "I like tea.")


@pytest.mark.parametrize(
    ("architecture", "message"),
    [
        ("Gemma2ForCausalLM", "not supported.*softcap"),
        ("GPT2ForSequenceClassification", "GPT2ForSequence.*not supp"),
        ("GPT2ForTokenClassification", "GPT2ForToken.*not supp"),
        ("BartForSequenceClassification", "BartForSequence.*not supp"),
        ("FNetForMaskedLM", "not supported: no softmax"),
        ("T5EncoderModel", "T5Encoder.*not supp"),
    ],
)
def test_an_architecture_that_would_be_drawn_wrongly_is_refused(tiny_hub, architecture, message):
    with pytest.raises(lab.InputError, match=message):
        lab.load(tiny_hub(architecture), "cpu")


@pytest.mark.parametrize("damage", ["no weights", "truncated", "no tokenizer"])
def test_a_damaged_folder_is_named(tiny_hub, tmp_path, damage):
    folder = shutil.copytree(tiny_hub("BertForMaskedLM"), tmp_path / "mine")
    weights = folder / "model.safetensors"
    if damage == "truncated":
        weights.write_bytes(weights.read_bytes()[:2000])
    for path in {"no weights": [weights], "no tokenizer": folder.glob("tokenizer*")}.get(damage, []):
        path.unlink()
    with pytest.raises(lab.InputError, match="mine"):
        lab.load(folder, "cpu")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["config.json", "pytorch_model.bin"], "pickle.*save_pretrained"),
        (["config.json", "pytorch_model-00001-of-00002.bin"], "pickle.*save_pretrained"),
        (["adapter_config.json", "adapter_model.safetensors"], "LoRA.*merge_and_unload"),
    ],
)
def test_a_folder_that_must_be_converted_or_merged_says_how(tmp_path, files, message):
    for name in files:
        (tmp_path / name).write_text('{"model_type": "bert"}')
    with pytest.raises(lab.InputError, match=message):
        lab.load(tmp_path)


def test_a_pickle_beside_safetensors_is_never_opened(tiny_hub, tmp_path):
    folder = shutil.copytree(tiny_hub("BertForMaskedLM"), tmp_path / "both")
    (folder / "pytorch_model.bin").write_text("not a model")
    assert lab.load(folder, "cpu").run("I like [MASK].").output


@pytest.mark.filterwarnings("ignore:Recommended")
def test_the_marian_and_clip_presets_say_what_their_families_can_do(tiny_hub):
    assert lab.load(tiny_hub("MarianMTModel"), "cpu").can == capabilities(PRESETS["opus-mt-en-uk"])
    assert lab.load(tiny_hub("CLIPModel"), "cpu").can == capabilities(PRESETS["clip-vit-base-patch32"])


def test_a_translating_preset_is_offered_by_its_languages():
    assert [_name(id) for id in ("opus-mt-en-uk", "gpt2")] == ["English to Ukrainian (opus-mt-en-uk)", "gpt2"]
    with speaking("uk"):
        assert "українською" in _name("opus-mt-en-uk")
