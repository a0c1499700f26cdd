"""Downloads from a stand-in hub on this machine, which cuts, stalls, refuses and rate-limits."""

import hashlib
import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import huggingface_hub
import numpy as np
import pytest
import safetensors.numpy

import attention_lab as lab
from attention_lab.runners.hf.fetching import fetch, is_downloaded

NAME, MAIN, DATE = "some/model", "a" * 40, "2024-01-01T00:00:00.000Z"
TITLE, BOT = "Adding `safetensors` variant of this model", "SFconvertbot"
FILES = {"config.json": b"{}", "vocab.json": b"{ }", "source.spm": b"pieces", "README.md": b"text", "onnx/a.json": b"1"}
FILES |= {"chat_template.jinja": b"{{ text }}", "1_Pooling/config.json": b"[]"}
TENSORS = safetensors.numpy.save({"a": np.arange(1000)})
WEIGHTS, PICKLE = {"model.safetensors": TENSORS}, {"pytorch_model.bin": b"pickle"}


def etag(name, body):
    large = name.endswith(".safetensors")
    return (hashlib.sha256(body) if large else hashlib.sha1(b"blob %d\0" % len(body) + body)).hexdigest()


class Hub(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.commits, self.files = {"main": [MAIN]}, {"main": FILES | WEIGHTS}
        self.discussions, self.asked, self.released = [], [], threading.Event()
        self.faults = {}
        """By a part of "METHOD path": "cut", "stall", or a status with its X-Error-Code."""

    def propose(self, weights, author=BOT, parent=MAIN):
        number = len(self.discussions) + 1
        about = {"title": TITLE, "status": "open", "isPullRequest": True, "createdAt": DATE}
        about["repo"] = {"name": NAME, "type": "model"}
        self.discussions.append({"num": number, "author": {"name": author}, **about})
        self.commits[f"refs/pr/{number}"] = [str(number) * 40, parent]
        self.files[f"refs/pr/{number}"] = self.files["main"] | weights


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, urlsplit(self.path).path
        hub.asked.append(asked := f"{self.command} {path}")
        fault = next((fault for part, fault in hub.faults.items() if part in asked), None)
        status, headers, body = (
            (fault[0], {"X-Error-Code": fault[1]}, b"") if type(fault) is tuple else self.answer(path)
        )
        if fault == "stall" and "/resolve/" not in path:
            return hub.released.wait()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if fault else body)
        return fault == "stall" and hub.released.wait()

    do_HEAD = do_GET

    def answer(self, path):
        hub, (route, revision, file, *rest) = (
            self.server,
            [*map(unquote, path.partition(NAME)[2].split("/")[1:]), "", "", ""],
        )
        revision = next((name for name, commits in hub.commits.items() if commits[0] == revision), revision)
        if route == "resolve":
            file = "/".join(filter(None, [file, *rest]))
            body = hub.files[revision][file]
            return 200, {"X-Repo-Commit": hub.commits[revision][0], "ETag": etag(file, body)}, body
        if route == "tree":
            files = hub.files[revision].items()
            reply = [{"type": "file", "path": name, "size": len(body), "oid": etag("", body)} for name, body in files]
        elif route == "commits":
            reply = [
                {"id": id, "authors": [], "date": DATE, "title": "", "message": ""} for id in hub.commits[revision]
            ]
        elif route == "discussions":
            reply = {"count": len(hub.discussions), "start": 0, "discussions": hub.discussions}
        else:
            siblings = [{"rfilename": name, "size": len(body)} for name, body in hub.files[revision or "main"].items()]
            reply = {"id": NAME, "sha": hub.commits[revision or "main"][0], "private": False, "siblings": siblings}
        return 200, {}, json.dumps(reply).encode()

    def log_message(self, *given):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The client is pointed at it, with an empty cache, short time limits and no pause between its own retries."""
    from huggingface_hub import constants, file_download
    from huggingface_hub.utils import _http

    with Hub() as hub:
        address = f"http://127.0.0.1:{hub.server_port}"
        settings = {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_ETAG_TIMEOUT": 30,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        for module in (file_download, _http):
            monkeypatch.setattr(module, "time", SimpleNamespace(**vars(module.time) | {"sleep": lambda seconds: None}))
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.setenv(name, "127.0.0.1")
        huggingface_hub.close_session()
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        hub.released.set()
        for thread in threading.enumerate():
            if thread.name == "download":
                thread.join()
        hub.shutdown()
        huggingface_hub.close_session()


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


WANTED = {name: body for name, body in FILES.items() if name not in ("README.md", "onnx/a.json")} | WEIGHTS


def test_a_download_reports_its_bytes_and_then_needs_no_network(hub):
    reports = []
    assert not is_downloaded(NAME) and not is_downloaded("/a/folder")
    folder = fetch(NAME, lambda *report: reports.append(report))
    total = len(TENSORS)
    assert contents(folder) == WANTED and reports == sorted(reports) and reports[-1] == (total, total)
    hub.asked.clear()
    assert fetch(NAME) == folder and is_downloaded(NAME) and not hub.asked


@pytest.mark.parametrize(
    ("part", "fault", "message"),
    [
        (f"GET /some/model/resolve/{MAIN}/model.safetensors", "cut", "interrupted. Pick it again"),
        (f"GET /some/model/resolve/{MAIN}/vocab.json", "cut", "interrupted"),
        (f"GET /some/model/resolve/{MAIN}/model.safetensors", "stall", "stalled"),
        ("/api/", "stall", "stalled"),
        ("/tree/", "stall", "stalled"),
        ("/api/", "cut", "cannot be reached"),
        ("/", (403, ""), r"refused \(HTTP 403\)"),
        ("/resolve/", (403, ""), r"refused \(HTTP 403\)"),
        ("/resolve/", (401, "GatedRepo"), "gated"),
        ("/", (429, ""), "too many requests"),
        ("/resolve/", (429, ""), "too many requests"),
        ("vocab.json", (429, ""), "too many requests"),
        (f"GET /some/model/resolve/{MAIN}/model.safetensors", (429, ""), "too many requests"),
        ("/", (503, ""), r"trouble \(HTTP 503\)"),
        ("/", (401, "RepoNotFound"), "There is no model 'some/model'"),
        ("/", (404, ""), "There is no model"),
    ],
    ids=str,
)
def test_a_failure_names_its_cause_and_can_be_tried_again(hub, monkeypatch, part, fault, message):
    hub.faults[part] = fault
    with monkeypatch.context() as patch, pytest.raises(lab.InputError, match=message):
        if fault == "stall":
            limit = "HF_HUB_ETAG_TIMEOUT" if "resolve" not in part else "HF_HUB_DOWNLOAD_TIMEOUT"
            patch.setattr(huggingface_hub.constants, limit, 0.1)
        fetch(NAME, lambda *report: None)
    hub.faults.clear()
    assert contents(fetch(NAME)) == WANTED


def test_no_network_and_offline_mode_are_told_apart(hub, monkeypatch):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(lab.InputError, match="Check the network"):
        fetch(NAME)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(lab.InputError, match="HF_HUB_OFFLINE"):
        fetch(NAME)


def test_a_cache_that_cannot_be_written_is_named(hub, tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    with pytest.raises(lab.InputError, match="could not be saved"):
        fetch(NAME)


def test_weights_that_were_cached_without_their_tokenizer_are_completed(hub):
    for file in ("config.json", "model.safetensors"):
        huggingface_hub.hf_hub_download(NAME, file)
    hub.asked.clear()
    assert contents(fetch(NAME)) == WANTED
    assert f"GET /{NAME}/resolve/{MAIN}/model.safetensors" not in hub.asked


@pytest.mark.parametrize(
    ("file", "content"),
    [("model.safetensors", TENSORS[:-9]), ("model.safetensors", TENSORS[:-1] + b"!"), ("vocab.json", b"[ ]")],
    ids=["cut short", "one byte changed", "a small file changed"],
)
def test_a_damaged_file_in_the_cache_is_fetched_again_and_no_other(hub, file, content):
    path = fetch(NAME) / file
    path.write_bytes(content)
    os.utime(path, (path.lstat().st_mtime + 1,) * 2)
    hub.asked.clear()
    assert contents(fetch(NAME)) == WANTED
    assert [asked for asked in hub.asked if asked.startswith(f"GET /{NAME}")] == [f"GET /{NAME}/resolve/{MAIN}/{file}"]


@pytest.mark.parametrize("listed", [True, False])
def test_a_copy_that_lacks_one_of_the_tokenizers_files_is_completed(hub, listed):
    ((folder := fetch(NAME)) / "source.spm").unlink()
    if not listed:
        shutil.rmtree(folder.parents[1] / "trees")
    assert contents(fetch(NAME)) == WANTED


def test_a_copy_that_transformers_made_opens_offline(hub, monkeypatch):
    for file in ("config.json", "vocab.json", "model.safetensors"):
        path = huggingface_hub.hf_hub_download(NAME, file)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert (fetch(NAME) / "model.safetensors").samefile(path)


def test_shards_are_those_that_the_index_names(hub):
    shards = {"part_a.safetensors": TENSORS, "model.safetensors-2-of-2.safetensors": TENSORS[:-1] + b"!"}
    index = {"model.safetensors.index.json": json.dumps({"weight_map": dict(zip("ab", shards, strict=True))}).encode()}
    hub.files["main"] = FILES | index | shards | {"model-00001-of-00001.safetensors": b"left over"}
    assert {path.name for path in fetch(NAME).glob("*.safetensors")} == set(shards)
    (fetch(NAME) / "part_a.safetensors").unlink()
    assert (fetch(NAME) / "part_a.safetensors").read_bytes() == TENSORS


def test_pickled_weights_come_from_the_bots_conversion_of_their_latest_version(hub):
    hub.files["main"] = FILES | PICKLE
    hub.propose({"model.safetensors": b"a stranger's"}, author="someone")
    hub.propose({"model.safetensors": b"out of date"}, parent="b" * 40)
    with pytest.raises(lab.InputError, match="no safetensors conversion"):
        fetch(NAME)
    hub.propose(WEIGHTS)
    assert contents(folder := fetch(NAME)) == WANTED
    assert not any("pytorch_model" in asked for asked in hub.asked)
    hub.asked.clear()
    assert fetch(NAME) == folder and not hub.asked


def test_a_search_for_the_conversion_that_stalls_ends(hub, monkeypatch):
    hub.files["main"], hub.faults["/discussions"] = FILES | PICKLE, "stall"
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_ETAG_TIMEOUT", 0.3)
    with pytest.raises(lab.InputError, match="stalled"):
        fetch(NAME)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"adapter_config.json": b"{}", "adapter_model.safetensors": b"1"}, "LoRA"),
        (FILES | {"model.onnx": b"1"}, "no safetensors"),
        ({"model.gguf": b"1"}, "no config.json"),
    ],
)
def test_a_repository_with_no_model_to_open_is_refused_before_any_download(hub, files, message):
    hub.files["main"] = files
    with pytest.raises(lab.InputError, match=message):
        fetch(NAME)
    assert not any("/resolve/" in asked for asked in hub.asked)


@pytest.mark.filterwarnings("ignore:Recommended")
@pytest.mark.parametrize("architecture", ["MarianMTModel", "CLIPModel"])
def test_a_converted_model_opens_by_its_name(hub, tiny_hub, architecture):
    files = contents(tiny_hub(architecture))
    weights = {"model.safetensors": files.pop("model.safetensors")}
    hub.files["main"] = files | PICKLE
    hub.propose(weights)
    assert lab.load(NAME, "cpu").sizes["decoder"] == (2, 4)
