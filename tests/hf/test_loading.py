import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import attention_lab as lab
from attention_lab.runners import loading

pytest.importorskip("transformers")


def test_a_model_with_no_known_head_shows_its_attention_and_says_so(tiny_hub):
    model = lab.load(tiny_hub("BertForTokenClassification"), "cpu")
    run = model.run("I like tea.")
    assert (run.output, list(run.notices)) == ("", ["no_head"]) and run.attention["encoder"].weights.shape[:2] == (2, 4)
    with pytest.raises(lab.InputError, match="needs an answer"):
        lab.head_importance(model, "I like tea.")


@pytest.mark.parametrize(
    ("architecture", "message"),
    [("Gemma2ForCausalLM", "not supported.*softcap"), ("GPT2ForSequenceClassification", "GPT2ForSequence.*not supp")],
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


def test_without_transformers_it_says_how_to_install_it(tiny_hub, monkeypatch):
    monkeypatch.setattr(loading, "has_transformers", lambda: False)
    for name in ("gpt2", tiny_hub("BertForMaskedLM")):
        with pytest.raises(lab.InputError, match="pip install"):
            lab.load(name)


FETCH = """
import sys
from attention_lab.model import InputError
from attention_lab.runners.hf.fetching import fetch
from huggingface_hub import constants
for name in sys.argv[1:]:
    constants.HF_HUB_OFFLINE = name == "off/line"
    try:
        fetch(name)
    except InputError as error:
        print(error)
"""


def test_an_unknown_name_and_no_network_are_told_apart(tmp_path):
    class NoSuchModel(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(404)
            self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

        do_GET = do_HEAD

    with ThreadingHTTPServer(("127.0.0.1", 0), NoSuchModel) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path), "NO_PROXY": "127.0.0.1"}
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | own
        said = subprocess.run(
            [sys.executable, "-c", FETCH, "no/such", "off/line"], env=environment, capture_output=True
        )
        hub.shutdown()
    unknown, offline = said.stdout.decode().splitlines()
    assert "There is no model 'no/such'" in unknown and "cannot be reached" in offline
