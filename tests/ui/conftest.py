import base64
import json

import numpy as np
import pytest

from attention_lab.experiments import survey
from attention_lab.ui.host import Host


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


@pytest.fixture
def host(tiny_translating, tiny_classifying):
    return Host({"translator": tiny_translating, "classifier": tiny_classifying})


@pytest.fixture
def ask(host, received):
    def answer(handler, **request):
        reply = received(host.answer(handler, request))
        assert "error" not in reply, reply
        return reply["data"]

    return answer


@pytest.fixture
def short_survey(tmp_path, monkeypatch):
    path = tmp_path / "survey.json"
    path.write_text(json.dumps([["I like tea.", "Ich mag Tee.", "I=Ich like=mag tea=Tee"]]))
    monkeypatch.setattr(survey, "SURVEY", path)
