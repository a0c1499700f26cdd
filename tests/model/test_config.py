import pytest

from attention_lab.model import Config, InputError


def test_the_heads_share_d_model_equally():
    assert Config(vocab_size=10, d_model=48, n_heads=4).d_k == 12


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"d_model": 30, "n_heads": 4}, r"d_model \(30\).*n_heads \(4\)"),
        ({"d_model": 9, "n_heads": 3}, "even"),
        ({"n_heads": 0}, "n_heads must be"),
        ({"d_ff": "64"}, "d_ff must be"),
        ({"encoder_layers": True}, "encoder_layers must be"),
        ({"max_length": 5001}, "5001.*5000"),
        ({"dropout": 1.0}, "dropout"),
        ({"dropout": float("nan")}, "dropout"),
        ({"decoder_layers": 0}, "either"),
        ({"labels": ("no", "yes")}, "either"),
    ],
)
def test_an_impossible_size_is_named(fields, message):
    with pytest.raises(InputError, match=message):
        Config(vocab_size=10, **fields)
