"""What every test shares: checked tensor shapes, repeatable property tests and two tiny models."""

import base64
import copy
import functools
import json
import re

import numpy as np
import pytest
import torch
from hypothesis import HealthCheck, settings

from tests.shapes import checking_shapes

with checking_shapes():
    from attention_lab import Attention, Intervention, Run
    from attention_lab.model import PAD, Config, Tokenizer, build, pad_batch
    from attention_lab.runners.hf.fetching import fetch
    from attention_lab.runners.own.runner import Runner
    from attention_lab.runs.sentence import Piece, Sentence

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


@pytest.fixture(scope="session", autouse=True)
def own_data_folder(tmp_path_factory):
    """No test may touch the room of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ATTENTION_LAB_DATA", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def tiny_tokenizer():
    return Tokenizer.train([sentence for pair in SENTENCES for sentence in pair], vocab_size=400)


@pytest.fixture(scope="session")
def tiny_translator(tiny_tokenizer):
    return random_model(tiny_tokenizer, decoder_layers=2, languages=("en", "de"))


@pytest.fixture(scope="session")
def tiny_classifier(tiny_tokenizer):
    return random_model(tiny_tokenizer, decoder_layers=0, labels=("negative", "positive"), languages=("en",))


@pytest.fixture(scope="session")
def tiny_translating(tiny_translator, tiny_tokenizer):
    """A Runner whose model has learned SENTENCES well enough to write short translations that end."""
    model = copy.deepcopy(tiny_translator).requires_grad_(True)
    source, target = (
        pad_batch([tiny_tokenizer.encode(text) for text in side]) for side in zip(*SENTENCES, strict=True)
    )
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(60):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(source, target[:, :-1]).mT, target[:, 1:], ignore_index=PAD).backward()
        optimiser.step()
    return Runner(model, tiny_tokenizer)


@pytest.fixture(scope="session")
def tiny_classifying(tiny_classifier, tiny_tokenizer):
    return Runner(copy.deepcopy(tiny_classifier), tiny_tokenizer)


@pytest.fixture(scope="session")
def altered():
    """A Runner on a copy of another's model, after `change` has had the copy's attention modules.

    They come by (kind, layer). Changing weights is a way to check an edit that shares no code with the editor.
    """

    def alter(runner, change, dtype=torch.float32):
        model = copy.deepcopy(runner.model).to(dtype)
        modules = {("encoder", index): layer.self_attention for index, layer in enumerate(model.encoder.layers)}
        for index, layer in enumerate(model.decoder.layers if runner.translates else ()):
            modules |= {("decoder", index): layer.self_attention, ("cross", index): layer.cross_attention}
        change(modules)
        return Runner(model, runner.tokenizer)

    return alter


@pytest.fixture(scope="session")
def made_run():
    """A Run with the given [layer, head, query, key] weights for each kind. Each word of a text is one token."""

    def sentence(text):
        words = [(match[0], *match.span()) for match in re.finditer(r"\S+", text)]
        return Sentence(text, tuple(Piece(9, *word, special=word[0] in ("<s>", "</s>")) for word in words))

    def make(source, target=None, off=(), before=None, intervention=None, **weights):
        source, target = sentence(source), target and sentence(target)
        attention = {}
        for kind, values in weights.items():
            values = np.array(values, dtype=np.float32)
            on = np.ones(values.shape[:2], dtype=bool)
            for head in off:
                on[head.layer, head.head] &= head.kind != kind
            mask = np.broadcast_to(values.any(axis=-1, keepdims=True), values.shape)
            queries, keys = source if kind == "encoder" else target[:-1], target[:-1] if kind == "decoder" else source
            attention[kind] = Attention(values, mask, on, queries, keys)
        edits = intervention or Intervention(heads_off=off)
        return Run(output="", source=source, target=target, attention=attention, before=before, intervention=edits)

    return make


def unpacked(value):
    """Reads a packed array as static/core/arrays.js does."""
    for field, dtype in (("floats", "<f4"), ("bits", np.uint8), ("bytes", np.int8)):
        if isinstance(value.get(field), str):
            data = np.frombuffer(base64.b64decode(value[field]), dtype)
            if field == "bits":
                data = np.array([data[i >> 3] >> (7 - (i & 7)) & 1 for i in range(np.prod(value["shape"]))], dtype=bool)
            if field == "bytes":
                data = data.reshape(len(value["steps"]), -1) * np.array(value["steps"])[:, None]
            return data.reshape(value["shape"])
    return value


@pytest.fixture
def received():
    """A payload as the browser has it, after strict JSON."""
    return lambda payload: json.loads(json.dumps(payload, allow_nan=False), object_hook=unpacked)


@pytest.fixture(scope="session")
def hub_folder():
    """A real Hugging Face model's folder, downloaded if need be. A test that uses it is marked `full`."""
    pytest.importorskip("transformers")
    return functools.cache(fetch)


@pytest.fixture(scope="session")
def tiny_hub(tmp_path_factory):
    """The folder of a tiny Hugging Face model with random weights. `tests/tiny_models.py` has the arguments."""
    pytest.importorskip("transformers")
    from tests.tiny_models import save_model

    @functools.cache
    def folder(architecture, tokens=None, **config):
        return save_model(tmp_path_factory.mktemp(architecture), SENTENCES, architecture, tokens, config)

    return folder
