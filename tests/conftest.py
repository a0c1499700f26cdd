"""What every test shares: checked tensor shapes, repeatable property tests and two tiny models."""

from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, settings
from jaxtyping import install_import_hook

# Config checks its own fields, with the messages that users see; a type checker would speak first.
MODULES = {path.stem for path in (Path(__file__).parents[1] / "model").glob("*.py")} - {"__init__", "config"}
BEARTYPE = "beartype.beartype(conf=beartype.BeartypeConf(is_pep484_tower=True))"

with install_import_hook([f"attention_lab.model.{name}" for name in MODULES], BEARTYPE):
    from attention_lab.model import Config, Tokenizer, build

torch.set_num_threads(1)
settings.register_profile(
    "quick",
    max_examples=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")

SENTENCES = [
    ("The cat chased the dog.", "Die Katze jagte den Hund."),
    ("The dog chased the cat.", "Der Hund jagte die Katze."),
    ("The cat saw the dog.", "Die Katze sah den Hund."),
    ("A dog runs.", "Ein Hund läuft."),
    ("A cat runs to the door.", "Eine Katze läuft zur Tür."),
    ("I like tea.", "Ich mag Tee."),
    ("I don't like it.", "Ich mag es nicht."),
    ("We like good tea, but not bad tea!", "Wir mögen guten Tee, aber keinen schlechten!"),
    ("The film was very good.", "Der Film war sehr gut."),
    ("The film was not good.", "Der Film war nicht gut."),
    ("Was the film very bad?", "War der Film sehr schlecht?"),
]


def random_model(tokenizer, **config):
    """A new model's biases are 0 and its norms do nothing, which would hide a fault in either."""
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.manual_seed(0)
        model = build(Config(vocab_size=len(tokenizer), d_model=32, n_heads=4, d_ff=48, encoder_layers=2, **config))
        for name, parameter in model.named_parameters():
            if parameter.ndim == 1:
                parameter += 0.1 * torch.randn_like(parameter)
            elif name.endswith("w_2.weight"):
                # Large, and with no constant part: otherwise a translation is one token, repeated.
                parameter.copy_(8 * (parameter - parameter.mean(dim=1, keepdim=True)))
    return model.eval()


@pytest.fixture(scope="session")
def tiny_tokenizer():
    return Tokenizer.train([sentence for pair in SENTENCES for sentence in pair], vocab_size=400)


@pytest.fixture(scope="session")
def tiny_translator(tiny_tokenizer):
    return random_model(tiny_tokenizer, decoder_layers=2, languages=("en", "de"))


@pytest.fixture(scope="session")
def tiny_classifier(tiny_tokenizer):
    return random_model(tiny_tokenizer, decoder_layers=0, labels=("negative", "positive"), languages=("en",))
