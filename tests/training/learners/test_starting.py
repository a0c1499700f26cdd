import pytest
import torch

from attention_lab.model import InputError, save_checkpoint
from attention_lab.training.learners.starting import first_learner
from attention_lab.training.settings import Settings

PAIRS = [("I like tea.", "Ich mag Tee."), ("A dog runs.", "Ein Hund läuft.")]


def test_base_has_the_promised_sizes():
    with torch.device("meta"):
        config = first_learner(Settings(task="translator", preset="base"), PAIRS, ()).model.config
    assert (config.d_model, config.encoder_layers, config.decoder_layers, config.n_heads) == (256, 6, 6, 8)
    assert (config.d_ff, config.dropout, config.max_length) == (1024, 0.1, 100)


def test_flags_overrule_the_preset():
    settings = Settings(task="classifier", dropout=0.0, max_length=20)
    config = first_learner(settings, PAIRS, ("a", "b")).model.config
    assert (config.d_model, config.decoder_layers, config.dropout, config.max_length) == (96, 0, 0.0, 20)


def test_too_small_a_vocabulary_is_told_how_much_it_needs():
    pairs = [(chr(0x4E00 + index) * 3, "x") for index in range(200)]
    with pytest.raises(InputError, match=r"at least 46\d pieces, not 300"):
        first_learner(Settings(task="translator", vocab_size=300), pairs, ())


@pytest.mark.parametrize(
    ("start", "labels", "kept_labels", "new_weights"),
    [
        ("translator", (), (), set()),
        ("translator", ("no", "yes"), ("no", "yes"), {"output.weight", "output.bias"}),
        ("classifier", ("Positive", "Negative"), ("negative", "positive"), set()),
        ("classifier", ("no", "yes"), ("no", "yes"), {"output.weight", "output.bias"}),
        ("classifier", ("a", "b", "c"), ("a", "b", "c"), {"output.weight", "output.bias"}),
    ],
)
def test_every_weight_that_still_fits_is_kept(
    request, tmp_path, tiny_tokenizer, start, labels, kept_labels, new_weights
):
    saved = request.getfixturevalue(f"tiny_{start}")
    save_checkpoint(tmp_path, saved, tiny_tokenizer)
    learner = first_learner(Settings(task="classifier" if labels else "translator", start=str(tmp_path)), [], labels)
    old = {name: tensor.half().float() for name, tensor in saved.state_dict().items()}
    new = learner.model.state_dict()
    assert {name for name in new if name not in old or not torch.equal(new[name], old[name])} == new_weights
    assert learner.labels == kept_labels and learner.tokenizer.to_bytes() == tiny_tokenizer.to_bytes()
    assert learner.model.config.languages == (("en",) if labels else ("en", "de"))


def test_a_translator_cannot_start_from_a_classifier(tmp_path, tiny_classifier, tiny_tokenizer):
    save_checkpoint(tmp_path, tiny_classifier, tiny_tokenizer)
    with pytest.raises(InputError, match="no decoder"):
        first_learner(Settings(task="translator", start=str(tmp_path)), [], ())


def test_a_small_repetitive_table_gets_whole_words():
    rows = [(f"The {thing} was {word}.", word) for thing in ("film", "music") for word in ("wonderful", "boring")] * 10
    tokenizer = first_learner(Settings(task="classifier"), rows, ("wonderful", "boring")).tokenizer
    pieces = [token.piece for token in tokenizer.read("The music was wonderful.")]
    assert pieces[1:-1] == ["▁The", "▁music", "▁was", "▁wonderful", "."]
