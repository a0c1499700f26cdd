"""There is no MPS here: only the choice of device is replaced, and the models run on the CPU."""

import threading
from types import SimpleNamespace

import pytest
import torch

from attention_lab.ui.refusals import Loading
from attention_lab.ui.scene import Request
from attention_lab.ui.serving import devices, presets
from attention_lab.ui.serving.host import Host
from attention_lab.ui.serving.lanes import OFF_DEVICE, lanes_for
from attention_lab.ui.serving.models import OfferedModels


@pytest.fixture
def apple(monkeypatch):
    monkeypatch.setattr(devices, "pick_device", lambda name: torch.device({"auto": "mps"}.get(name, name)))


def test_a_server_takes_mps_only_by_name(apple):
    assert [devices.serving_device(name) for name in ("auto", "mps", "cuda:1")] == ["cpu", "mps", "cuda:1"]


def in_lane(lane, work):
    def handler(host, request: type("Asked", (Request,), {"lane": lane})):
        return work() or {}

    return handler


@pytest.mark.parametrize(
    ("device", "handed_over", "alone"), [("mps", "cpu", True), ("auto", "mps", True), ("auto", "cpu", False)]
)
def test_on_mps_no_two_threads_work_or_load_at_once(
    apple, monkeypatch, tiny_classifying, tmp_path, device, handed_over, alone
):
    inside, loaded_on, crowded, finished = [], set(), threading.Event(), threading.Semaphore(0)

    def work():
        inside.append(None)
        if len(inside) > 1:
            crowded.set()
        crowded.wait(0.01 if alone else 60)
        inside.pop()
        finished.release()

    monkeypatch.setattr(presets, "load", lambda _, on, **__: loaded_on.add(on) or work() or tiny_classifying)
    monkeypatch.setattr(presets, "gc", SimpleNamespace(collect=int))
    monkeypatch.setattr(presets, "locate", lambda *_: tmp_path)
    resident = {"yours": SimpleNamespace(device=torch.device(handed_over))}
    host = Host(OfferedModels(resident, {"preset": {"name": "preset"}}, device))
    lanes = [lane for lane in lanes_for(2) if lane not in OFF_DEVICE] * 2
    for lane in lanes:
        host.submit(in_lane(lane, work), {})
    with pytest.raises(Loading):
        host.model("preset")
    assert all(finished.acquire(timeout=60) for _ in range(len(lanes) + 1))
    assert crowded.is_set() != alone
    assert loaded_on == {"mps" if device == "mps" else "cpu"}
