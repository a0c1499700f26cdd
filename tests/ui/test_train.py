import pytest

import attention_lab as lab
from attention_lab.model import BUNDLED
from attention_lab.ui.serving.host import Host
from attention_lab.ui.tabs import train


@pytest.mark.parametrize(("name", "guessing"), [("translator", True), ("translator-2", False), ("classifier", True)])
def test_a_replay_says_whether_its_model_could_only_guess_at_step_0(name, guessing):
    host = Host({name: lab.load(name, device="cpu")})
    host.models.folders[name] = BUNDLED / name
    replay = train.replay(host, train.ReplayRequest(of=name))
    first = [look["output"] for look in replay["frames"][0]["probes"]]
    assert replay["guessing"] == guessing == (len(set(first)) == 1)
