import numpy as np
import pytest

import attention_lab as lab
from attention_lab.model import save_checkpoint


def test_a_folder_loads_as_the_model_that_was_saved(tiny_classifying, tmp_path):
    save_checkpoint(tmp_path, tiny_classifying.model, tiny_classifying.tokenizer)
    loaded, saved = (model.run("good film") for model in (lab.load(tmp_path, "cpu"), tiny_classifying))
    np.testing.assert_allclose(loaded.attention["encoder"].weights, saved.attention["encoder"].weights, atol=0.01)


def test_an_unknown_name_says_what_can_be_loaded(tmp_path):
    with pytest.raises(lab.InputError, match=r"translator.*classifier.*folder"):
        lab.load(tmp_path / "nothing")


def test_a_folder_with_no_model_names_the_missing_file(tmp_path):
    with pytest.raises(lab.InputError, match=r"config\.json is missing"):
        lab.load(str(tmp_path))
