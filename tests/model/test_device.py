import pytest
import torch

from attention_lab.model import InputError, pick_device


@pytest.fixture
def machine(monkeypatch):
    def pretend(gpus=0, mps=False):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)

    return pretend


@pytest.mark.parametrize(("gpus", "mps", "expected"), [(2, True, "cuda:0"), (0, True, "mps"), (0, False, "cpu")])
def test_auto_prefers_cuda_then_mps_then_the_cpu(machine, gpus, mps, expected):
    machine(gpus, mps)
    assert pick_device() == pick_device("auto") == torch.device(expected)


@pytest.mark.parametrize(
    ("name", "expected"), [("cpu", "cpu"), ("CUDA", "cuda:0"), ("cuda:1", "cuda:1"), ("mps", "mps")]
)
def test_a_name_overrides_the_choice(machine, name, expected):
    machine(gpus=2, mps=True)
    assert pick_device(name) == torch.device(expected)


@pytest.mark.parametrize(
    ("gpus", "name", "present"), [(0, "cuda", "cpu"), (0, "mps", "cpu"), (1, "cuda:1", "cuda:0, cpu")]
)
def test_a_missing_device_is_told_what_there_is(machine, gpus, name, present):
    machine(gpus)
    with pytest.raises(InputError, match=f"'{name}' is not available.*Available: {present}"):
        pick_device(name)


@pytest.mark.parametrize("name", ["gpu", "", "cuda:", "cuda:-1"])
def test_an_unknown_device_is_told_the_choices(name):
    with pytest.raises(InputError, match=f"Unknown device '{name}'. Choose auto"):
        pick_device(name)
