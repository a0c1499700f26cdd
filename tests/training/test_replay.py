import base64
import copy
import json

import numpy as np

from attention_lab.training.replay import REPLAY, record_frame

PROBES = [("I like tea.", "Der Hund.")]


def test_a_frame_has_the_models_translation_and_its_maps_on_the_reference(tiny_translating, tmp_path):
    training = copy.deepcopy(tiny_translating.model).requires_grad_(True).train()
    record_frame(tmp_path, 0, training, tiny_translating.tokenizer, PROBES)
    assert training.training and all(parameter.requires_grad for parameter in training.parameters())

    replay, run = json.loads((tmp_path / REPLAY).read_bytes()), tiny_translating.run("I like tea.", target="Der Hund.")
    (probe,) = replay["frames"][0]["probes"]
    assert probe["translation"] == tiny_translating.run("I like tea.").output
    assert replay["probes"][0]["queries"] == run.attention["cross"].query_tokens
    for kind, attention in run.attention.items():
        packed = probe["weights"][kind]
        weights = np.frombuffer(base64.b64decode(packed["float16"]), "<f2").reshape(packed["shape"])
        np.testing.assert_allclose(weights, attention.weights, atol=1e-3)


def test_a_resumed_run_replaces_the_frames_from_its_step_on(tiny_translating, tmp_path):
    def steps_after(*steps):
        for step in steps:
            record_frame(tmp_path, step, tiny_translating.model, tiny_translating.tokenizer, [])
        return [frame["step"] for frame in json.loads((tmp_path / REPLAY).read_bytes())["frames"]]

    assert steps_after(0, 10, 20, 30) == [0, 10, 20, 30]
    assert steps_after(20) == [0, 10, 20]
    assert steps_after(0) == [0]
