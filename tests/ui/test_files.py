"""The page's files: what is sent, how often it is compressed, and what our plotly.js can draw."""

import gzip
import re
from pathlib import Path
from unittest import mock

import gradio
import plotly.graph_objects as go
import pytest
from plotly.basedatatypes import BaseTraceType
from starlette.middleware import Middleware
from starlette.testclient import TestClient

import attention_lab
from attention_lab.figures.theme import PLOTLY
from attention_lab.ui.serving.access import Access, Login
from attention_lab.ui.web import files
from attention_lab.ui.web.gate import Gate

GRADIOS = next((Path(gradio.__file__).parent / "templates/frontend/assets").glob("index-*.js"))
FILES = {"/_lab/plotly.min.js": PLOTLY, "/_lab/boot.js": files.STATIC / "boot.js", f"/assets/{GRADIOS.name}": GRADIOS}


def new_client():
    ours = {"routes": files.file_routes(), "middleware": [Middleware(Gate, Login(Access()))]}
    return TestClient(gradio.routes.App.create_app(gradio.Blocks(analytics_enabled=False), app_kwargs=ours))


client = pytest.fixture(new_client, scope="module", name="client")


@pytest.mark.parametrize("address", FILES)
def test_a_file_is_compressed_once_for_all_who_take_it_so(client, address):
    files._zipped.cache_clear()
    with mock.patch("gzip.compress", side_effect=gzip.compress) as compress:
        replies = [client.get(address, headers={"Accept-Encoding": each}) for each in ("gzip", "identity", "br, gzip")]
    assert compress.call_count == 1
    assert [reply.headers.get("content-encoding") for reply in replies] == ["gzip", None, "gzip"]
    assert {reply.content for reply in replies} == {FILES[address].read_bytes()}
    assert len({reply.headers["content-type"] for reply in replies}) == 1
    assert ("immutable" in replies[0].headers["cache-control"]) == address.startswith("/assets/")


@pytest.mark.parametrize("encoding", ["gzip", "identity"])
def test_the_styles_come_in_one_piece_and_in_their_order(client, encoding):
    names = re.findall(r'@import "(.+)";', (files.STATIC / "lab.css").read_text("utf-8"))
    joined = client.get("/_lab/lab.css", headers={"Accept-Encoding": encoding}).text
    assert len(names) > 20 and joined == "".join((files.STATIC / name).read_text("utf-8") for name in names)
    assert "@import" not in joined


def test_a_browser_keeps_a_file_until_it_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "STATIC", tmp_path)
    client = new_client()
    (tmp_path / "a.js").write_text("old")
    first = client.get("/_lab/a.js")
    kept = {"If-None-Match": first.headers["etag"]}
    assert first.headers["cache-control"] == "no-cache" and client.get("/_lab/a.js", headers=kept).status_code == 304
    (tmp_path / "a.js").write_text("newer")
    assert client.get("/_lab/a.js", headers=kept).text == "newer"


def test_the_bundle_has_every_trace_that_we_make_and_no_other():
    """Plotly draws a trace that it does not know as a scatter, and says nothing."""
    sources = "".join(path.read_text("utf-8") for path in Path(attention_lab.__file__).parent.rglob("*.py"))
    made = {name for name in re.findall(r"\bgo\.([A-Z]\w+)\(", sources) if issubclass(getattr(go, name), BaseTraceType)}
    bundled = re.findall(r'moduleType:"trace",name:"(\w+)"', PLOTLY.read_text("utf-8"))
    assert {name.lower() for name in made} == set(bundled)
