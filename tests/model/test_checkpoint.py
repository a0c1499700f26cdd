import json
import re
import shutil
from copy import deepcopy

import pytest
import safetensors.torch
import torch

from attention_lab.model import CheckpointError, Tokenizer, load_checkpoint, save_checkpoint

CPU = torch.device("cpu")
FILES = CONFIG, WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.model"


@pytest.fixture
def folder(tmp_path, tiny_translator, tiny_tokenizer):
    save_checkpoint(tmp_path / "my models" / "übersetzer", tiny_translator, tiny_tokenizer)
    return tmp_path / "my models" / "übersetzer"


def assert_refused(path, cause=""):
    with pytest.raises(CheckpointError, match=re.escape(str(path))) as raised:
        load_checkpoint(path.parent, CPU)
    assert cause in str(raised.value)


def edit_config(folder, **fields):
    (folder / CONFIG).write_text(json.dumps(json.loads((folder / CONFIG).read_text()) | fields))


@pytest.mark.parametrize("name", ["tiny_translator", "tiny_classifier"])
def test_a_model_comes_back_but_for_rounding(request, tmp_path, tiny_tokenizer, name):
    model = request.getfixturevalue(name)
    save_checkpoint(tmp_path, model, tiny_tokenizer)
    loaded, tokenizer = load_checkpoint(tmp_path, CPU)
    assert (type(loaded), loaded.config) == (type(model), model.config)
    assert tokenizer.to_bytes() == tiny_tokenizer.to_bytes()
    assert not any(module.training for module in loaded.modules())
    rounded = {name: tensor.half().float() for name, tensor in model.state_dict().items()}
    torch.testing.assert_close(dict(loaded.state_dict()), rounded, atol=0, rtol=0)


def test_a_checkpoint_is_three_files_with_weights_in_half_precision(folder):
    assert sorted(path.name for path in folder.iterdir()) == list(FILES)
    assert {tensor.dtype for tensor in safetensors.torch.load_file(folder / WEIGHTS).values()} == {torch.float16}


@pytest.mark.parametrize("name", FILES)
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    assert_refused(folder / name, "missing")


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.99])
def test_an_empty_or_truncated_file_is_named(folder, name, kept):
    content = (folder / name).read_bytes()
    (folder / name).write_bytes(content[: int(kept * len(content))])
    assert_refused(folder / name)


@pytest.mark.parametrize(("name", "other"), [(name, other) for name in FILES for other in FILES if name != other])
def test_a_file_of_the_wrong_kind_is_named(folder, name, other):
    shutil.copy(folder / other, folder / name)
    assert_refused(folder / name)


@pytest.mark.parametrize("name", [CONFIG, WEIGHTS])
def test_a_file_from_another_model_is_named(folder, tmp_path, tiny_classifier, tiny_tokenizer, name):
    save_checkpoint(tmp_path, tiny_classifier, tiny_tokenizer)
    shutil.copy(tmp_path / name, folder)
    assert_refused(folder / name, "decoder_layers")


def test_another_tokenizer_is_named(folder):
    (folder / TOKENIZER).write_bytes(Tokenizer.train(["Quite other words."], 300).to_bytes())
    assert_refused(folder / TOKENIZER, "not the tokenizer")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"n_heads": 8}, "n_heads is 8, but the weights have 4"),
        ({"d_model": 64}, "d_model is 64"),
        ({"encoder_layers": 1}, "encoder_layers is 1"),
        ({"d_ff": "wide"}, "d_ff must be"),
        ({"n_haeds": 4}, "n_haeds"),
        ({"format_version": 2, "new_field": 1}, "format_version is 2"),
    ],
)
def test_a_config_that_does_not_fit_is_named_with_the_field(folder, fields, cause):
    edit_config(folder, **fields)
    assert_refused(folder / CONFIG, cause)


@pytest.mark.parametrize("content", ["[]", "null", "7", '"text"', "{}"])
def test_json_that_is_no_config_is_named(folder, content):
    (folder / CONFIG).write_text(content)
    assert_refused(folder / CONFIG)


def test_a_label_too_many_is_named(tmp_path, tiny_classifier, tiny_tokenizer):
    save_checkpoint(tmp_path, tiny_classifier, tiny_tokenizer)
    edit_config(tmp_path, labels=["negative", "neutral", "positive"])
    assert_refused(tmp_path / CONFIG, "output.weight")


@pytest.mark.parametrize("value", [torch.nan, 1e6], ids=["NaN", "too large for half precision"])
def test_weights_that_are_not_finite_are_named(tmp_path, tiny_classifier, tiny_tokenizer, value):
    model = deepcopy(tiny_classifier).requires_grad_(False)
    model.output.bias[0] = value
    save_checkpoint(tmp_path, model, tiny_tokenizer)
    assert_refused(tmp_path / WEIGHTS, "NaN or infinite")
