"""What is found by watching, against what each architecture's paper says of it."""

import pytest
import torch
import transformers

from attention_lab.experiments.structure import UnknownStructure, structure_of

SIZES = {"hidden_size": 24, "num_attention_heads": 4, "num_hidden_layers": 2, "intermediate_size": 32}
IDS = [5, 6, 7, 8, 9]


def tiny(architecture, **changes):
    maker = getattr(transformers, architecture)
    torch.manual_seed(0)
    ids = {"vocab_size": 20, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    return maker(maker.config_class(**SIZES, **ids, **changes)).eval()


def spelled(parts):
    return " ".join(part.role + (f"({part.skips})" if part.skips else "") for part in parts)


@pytest.mark.parametrize(
    ("architecture", "changes", "before", "layer", "after", "gated"),
    [
        ("GPT2LMHeadModel", {}, "embedding positions",
         "layer_norm attention add(2) layer_norm feed add(2)", "layer_norm linear", False),
        ("LlamaForCausalLM", {"num_key_value_heads": 2}, "embedding",
         "rms_norm attention add(2) rms_norm feed add(2)", "rms_norm linear", True),
        ("Phi3ForCausalLM", {}, "embedding",
         "rms_norm attention add(2) rms_norm feed add(2)", "rms_norm linear", True),
        ("Gemma2ForCausalLM", {"num_key_value_heads": 2, "head_dim": 6}, "embedding",
         "rms_norm attention rms_norm add(3) rms_norm feed rms_norm add(3)", "rms_norm linear", True),
        ("BertForMaskedLM", {}, "embedding segments positions layer_norm",
         "attention add(1) layer_norm feed add(1) layer_norm", "linear layer_norm linear", False),
    ],
)  # fmt: skip
def test_the_parts_are_found_in_their_order(architecture, changes, before, layer, after, gated):
    model = tiny(architecture, **changes)
    found = structure_of(model, IDS, layer=1)
    assert (spelled(found.before), spelled(found.layer), spelled(found.after)) == (before, layer, after)
    assert (found.gated, found.pre_norm, found.layers) == (gated, "norm" in layer.split()[0], 2)
    torch.testing.assert_close(found.after[-1].result, model(torch.tensor([IDS])).logits, atol=1e-3, rtol=1e-3)
    assert not any(module._forward_hooks for module in model.modules())


@pytest.mark.parametrize("architecture", ["GPTNeoXForCausalLM", "AlbertForMaskedLM"])
def test_sublayers_side_by_side_or_one_layer_run_twice_are_refused_and_not_drawn_wrongly(architecture):
    with pytest.raises(UnknownStructure):
        structure_of(tiny(architecture), IDS)
