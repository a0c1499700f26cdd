"""Who may do what: each limit on a visitor."""

import base64
import ctypes
import io
import platform
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import torch
from PIL import Image
from starlette.applications import Starlette
from starlette.testclient import TestClient

import attention_lab as lab
from attention_lab import InputError
from attention_lab.commands import serve
from attention_lab.ui.serving import access, pictures
from attention_lab.ui.serving import kept_runs as runs
from attention_lab.ui.serving.access import Access
from attention_lab.ui.serving.cache import bytes_of
from attention_lab.ui.serving.host import TOY_RUNS, Host
from attention_lab.ui.tabs import explore, saving
from attention_lab.ui.tabs import train as training
from attention_lab.ui.web.routes import lab_routes

SCENE = {"model": "classifier", "text": "good film"}


def client_of(host):
    return TestClient(Starlette(routes=lab_routes(host)))


@pytest.fixture
def waits(monkeypatch):
    """How long each password was kept waiting, on a clock that moves only by `waits.now`."""
    clock = SimpleNamespace(now=0.0, seconds=[])

    async def sleep(seconds):
        clock.seconds.append(seconds)

    monkeypatch.setattr(access, "asyncio", SimpleNamespace(sleep=sleep))
    monkeypatch.setattr(access, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def test_wrong_passwords_slow_the_next_tries_and_shut_nobody_out(waits):
    host = Host({}, access=Access("tulip"))
    student, latecomer, guesser = (client_of(host) for _ in range(3))

    def admitted(client, **given):
        return "data" in client.post("/_lab/ask", json={"name": "ping", **given}).json()

    assert not admitted(student) and admitted(student, password="tulip") and waits.seconds == [0]
    for guess in "abc":
        assert not admitted(guesser, password=guess)
        assert guesser.post("/login", data={"username": "x", "password": guess}).status_code == 401
    assert waits.seconds[1:] == [0, 1, 2, 3, 4, 4]
    waits.seconds.clear()
    assert admitted(student, password="tulip") and admitted(client_of(host), key=host.access.key) and not waits.seconds
    assert admitted(latecomer, password="tulip") and admitted(latecomer, password="tulip") and waits.seconds == [4]
    waits.now += 4
    assert admitted(client_of(host), password="tulip") and waits.seconds == [4, 0]


def test_with_a_password_nothing_but_the_doors_words_is_given_without_it(tiny_classifying, waits):
    host = Host({"classifier": tiny_classifying}, access=Access("пароль"))

    def asked(name, **more):
        return client_of(host).post("/_lab/ask", json={"name": name, "request": SCENE, **more}).json()

    for name in ("settings", "every_head", "upload"):
        for wrong in ({}, {"password": "Пароль"}, {"password": ["пароль"]}, {"key": "пароль"}):
            assert "data" not in asked(name, **wrong) and "models" not in asked(name, **wrong)["locked"]
    assert "data" in asked("every_head", password="пароль") and "data" in asked("every_head", key=host.access.key)
    told = asked("settings", password="пароль")
    assert not told["data"]["may_train"] and host.access.key not in str(told)


def test_the_route_takes_only_json_and_answers_in_the_visitors_language(host):
    client, json = client_of(host), {"content-type": "application/json"}
    assert client.post("/_lab/ask", data={"name": "ping"}).status_code == 415
    for body in (b"{", b"[]", b"[" * 100_000, b'{"name": ["x"]}', b'{"name": "load"}', b"\xff"):
        assert "Reload" in client.post("/_lab/ask", content=body, headers=json).json()["error"]
    foreign = {"name": "every_head", "request": SCENE | {"text": "Кіт"}}
    notices = [
        client.post("/_lab/ask", json=foreign | {"languages": [code]}).json()["data"]["outcome"]["notices"]
        for code in ("uk", "en")
    ]
    assert "англійськ" in notices[0]["english_only"] and "English" in notices[1]["english_only"]


def test_live_training_is_the_hosts_unless_it_is_allowed(host):
    assert "for the host" in host.answer(training.start_toy, {"key": "a guess"})["error"]
    assert "Start a new one" in host.answer(training.toy_frames, {"id": "a guess"})["error"]
    assert len(host.answer(training.recorded_toy, {"variant": "split"})["data"]["frames"]) == 31
    assert "Choose from" in host.answer(training.recorded_toy, {"variant": "../split"})["error"]
    assert "data" in host.answer(training.start_toy, {"key": host.access.key})
    assert "data" in Host({}, access=Access(allow_training=True)).answer(training.start_toy, {})


def test_a_live_run_moves_only_when_asked_and_old_ones_are_dropped(host, ask):
    id = ask(training.start_toy, key=host.access.key, task="sort")["id"]
    for _ in range(2):
        assert [frame["step"] for frame in ask(training.toy_frames, id=id, first=1, last=1)["frames"]] == [20]
    assert "error" in host.answer(training.toy_frames, {"id": id, "last": 3})
    tried = ask(training.toy_frames, id=id, digits="9 0 4", last=1)
    assert tried["answer"] == list("049") and [frame["step"] for frame in tried["frames"]] == [0, 20]
    for number in range(TOY_RUNS):
        host.toys.keep(number, object())
    assert "error" in host.answer(training.toy_frames, {"id": id})


def test_training_takes_none_of_the_models_workers(tiny_classifying):
    host, inside, finish = Host({"classifier": tiny_classifying}, workers=1), threading.Event(), threading.Event()

    def endless(host, request: training.FramesRequest):
        inside.set()
        return {"finished": finish.wait(60)}

    threading.Thread(target=host.answer, args=(endless, {"id": ""})).start()
    inside.wait(60)
    assert "data" in host.answer(explore.every_head, SCENE) and not finish.is_set()
    finish.set()


def test_uploads_have_a_limit_in_bytes_each_and_in_all(monkeypatch):
    Image.new("RGB", (2000, 1000)).save(file := io.BytesIO(), "PNG")
    monkeypatch.setattr(pictures, "KEPT_BYTES", 2.5 * file.tell())
    host = Host({})

    def upload(content):
        return host.answer(saving.upload, {"content": base64.b64encode(content).decode()})

    assert "10 MB" in upload(file.getvalue() + bytes(10_000_000))["error"]
    names = [upload(file.getvalue())["data"]["picture"] for _ in range(3)]
    assert host.pictures.named(names[2]) == file.getvalue()
    assert "damaged" in upload(file.getvalue()[:-200])["error"]
    for name in (names[0], "README.md"):
        with pytest.raises(InputError, match="no longer"):
            host.pictures.named(name)


def test_kept_runs_stay_within_their_bytes(tiny_classifying, monkeypatch):
    monkeypatch.setattr(runs, "MOST_BYTES", 100_000)
    host = Host({"classifier": tiny_classifying})
    scenes = [explore.Scene(model="classifier", text=f"tea {number}") for number in range(40)]
    first = [host.run(scene) for scene in scenes]
    assert sum(map(bytes_of, first)) > 200_000
    assert host.run(scenes[-1]) is first[-1] and host.run(scenes[0]) is not first[0]


def test_a_values_size_counts_each_array_once_and_no_model():
    array, tensor = np.zeros(1_000_000, np.uint8), torch.zeros(500_000)
    views = [array[:5], np.broadcast_to(array, (9, len(array))), tensor[:5].numpy(), tensor[5:9]]
    assert bytes_of(SimpleNamespace(views=views, model=torch.nn.Linear(999, 999))) == pytest.approx(3e6, rel=0.01)


def test_an_upload_gives_what_transformers_gives_for_the_whole_picture(tiny_hub):
    model = lab.load(tiny_hub("ViTForImageClassification"), "cpu")
    host, picture = Host({"vit": model}), Image.effect_noise((1500, 1100), 200).convert("RGB")
    picture.save(file := io.BytesIO(), "BMP")
    name = host.answer(saving.upload, {"content": base64.b64encode(file.getvalue()).decode()})["data"]["picture"]
    found = host.run(explore.Scene(model="vit", text="", picture=name))
    expected = model.model(**model.processor(picture, return_tensors="pt")).logits[0].softmax(-1)
    assert sorted(found.probabilities.values()) == pytest.approx(sorted(expected.tolist()), abs=1e-6)
    np.testing.assert_array_equal(found.picture.pixels, model.run(picture).picture.pixels)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="tunes glibc's malloc")
def test_a_server_gives_back_the_holes_in_its_heap(monkeypatch):
    monkeypatch.setattr(serve, "TRIM_SECONDS", 0.02)
    blocks, memory = [b"x" * 100_000 + bytes([at % 256]) for at in range(1000)], psutil.Process().memory_info
    full, deadline = memory().rss, time.monotonic() + 60
    blocks[:] = blocks[9::10]
    serve._keep_heap_small(ctypes.CDLL(None))
    while memory().rss > full - 70e6:
        assert time.monotonic() < deadline
        time.sleep(0.01)


PEAK = """
import base64, pathlib, re, sys
from attention_lab.ui.serving.pictures import Pictures
def kilobytes(name):
    return int(re.search(name + r":\\s+(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
content, before = base64.b64encode(sys.stdin.buffer.read()), kilobytes("VmRSS")
Pictures().add(content)
print(1024 * (kilobytes("VmHWM") - before))
"""


@pytest.mark.full
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_an_upload_takes_no_more_memory_than_its_pixels():
    Image.new("RGBA", (7000, 7000), (9, 9, 9, 9)).save(file := io.BytesIO(), "PNG", compress_level=1)
    peak = subprocess.run([sys.executable, "-c", PEAK], input=file.getvalue(), capture_output=True, check=True).stdout
    assert int(peak) < 1.1 * 4 * 7000 * 7000
