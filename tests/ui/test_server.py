"""A real server on this machine: what it answers, what it refuses, and gradio_client."""

import logging
import os
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import gradio
import httpx
import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError, AuthenticationError
from numpy.testing import assert_allclose

from attention_lab.ui.serving import access
from attention_lab.ui.serving.access import Access
from attention_lab.ui.serving.host import Host
from attention_lab.ui.web import endpoints, server
from attention_lab.ui.web.gate import OPEN_ROUTES
from attention_lab.ui.web.options import Options
from benchmarks import launching

TEXT = "I like tea."
PUBLIC = {
    "GET /",
    "GET /_lab/{path}",
    "GET /assets/{path}",
    "GET /static/{path}",
    "GET /theme.css",
    "GET /favicon.ico",
    "GET /manifest.json",
    "POST /_lab/ask",
    "POST /login",
}
AFTER_LOGIN = {"GET /config", "GET /gradio_api/info", "POST /gradio_api/queue/join", "GET /gradio_api/queue/data"}


@pytest.fixture(scope="module", autouse=True)
def tunnels():
    """The ports that a tunnel was asked for. None is ever opened, and no statistics are sent."""
    asked = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADIO_ANALYTICS_ENABLED", "False")
        patch.setattr(access, "PENALTY_SECONDS", 0)
        patch.setattr(
            gradio.networking, "setup_tunnel", lambda local_port, **_: asked.append(local_port) or "https://t.invalid"
        )
        yield asked


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.fixture(scope="module")
def served(tiny_translating, tiny_classifying, tunnels):
    models = {"translator": tiny_translating, "classifier": tiny_classifying}
    running = server.launch(Host(models, access=Access("tulip")), Options(port=free_port()))
    yield running
    running.stop()


@pytest.fixture
def visitor(served):
    with httpx.Client(base_url=served.url, trust_env=False, verify=False) as client:
        yield client


@pytest.fixture
def member(visitor):
    assert visitor.post("/login", data={"username": "anyone", "password": "tulip"}).is_success
    return visitor


@pytest.fixture(scope="module")
def client(served):
    return Client(served.url, auth=("anyone", "tulip"), verbose=False, analytics_enabled=False)


@pytest.fixture
def bystander():
    """Another server on this machine, with the paths that it was asked for."""
    asked = []

    class Noting(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(502)

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Noting) as other:
        threading.Thread(target=other.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{other.server_port}/", asked
        other.shutdown()


def every_route(routes):
    for route in routes:
        if inner := getattr(route, "original_router", None):
            yield from every_route(inner.routes)
        else:
            yield from (f"{method} {route.path_format}" for method in route.methods - {"HEAD"})


def reached(client, routes):
    """The gate refuses in plain text, and Gradio's routes never do."""

    def passes(method, path):
        reply = client.request(method, re.sub(r"\{\w+\}", "icon.svg", path))
        return reply.text not in ("Not Found", "Unauthorized")

    return {route for route in routes if passes(*route.split())}


def test_of_all_the_routes_only_the_pages_files_and_the_login_are_open_without_the_password(served, visitor):
    routes = set(every_route(served.page.app.routes))
    assert {"POST /gradio_api/upload", "GET /pwa_icon/{size}", "GET /gradio_api/startup-events"} < routes
    assert reached(visitor, routes) == PUBLIC


def test_the_password_opens_only_what_gradio_client_needs(served, member):
    assert reached(member, every_route(served.page.app.routes)) == PUBLIC | AFTER_LOGIN


def test_a_route_that_gradio_adds_is_closed(served, member):
    served.page.app.add_api_route("/gradio_api/new", lambda: "open", methods=["GET", "POST"])
    assert [member.request(method, "/gradio_api/new").status_code for method in ("GET", "POST")] == [404, 404]


@pytest.mark.parametrize("route", OPEN_ROUTES, ids=lambda route: route.path)
def test_every_body_has_a_limit_even_when_it_does_not_say_its_length(member, route):
    body, path = b" " * (route.most_bytes + 1), re.sub(r"\{.*", "icon.svg", route.path)
    assert route.most_bytes < 14e6
    for content in (body, iter([body])):
        assert member.request(route.method, path, content=content).status_code == 413


def test_the_server_fetches_no_address_that_it_is_sent(member, bystander):
    url, asked = bystander
    assert member.get(f"/gradio_api/file={url}").status_code == 404
    file = {"path": url, "meta": {"_type": "gradio.FileData"}}
    for argument, status in ((file, 400), ([file], 400), (url, 200)):
        call = {"data": [argument, None], "fn_index": 0, "session_hash": "a"}
        assert member.post("/gradio_api/queue/join", json=call).status_code == status
    assert "process_completed" in member.get("/gradio_api/queue/data", params={"session_hash": "a"}).text
    assert not asked


def test_a_visitor_who_leaves_in_the_middle_of_a_body_causes_no_traceback(served, visitor, monkeypatch):
    errors = []
    monkeypatch.setattr(logging.getLogger("uvicorn.error"), "error", lambda *what, **_: errors.append(what))
    with socket.create_connection(("127.0.0.1", served.page.server_port)) as line:
        line.sendall(
            b"POST /_lab/ask HTTP/1.1\r\nHost: lab\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n{"
        )
        assert visitor.get("/theme.css").is_success
    assert visitor.get("/").is_success and not errors


def test_gradio_client_gets_what_the_api_gives(client, tiny_translating, tiny_classifying):
    run = tiny_translating.run(TEXT)
    assert client.predict(TEXT, api_name="/translate") == run.output
    assert client.predict(TEXT, api_name="/classify") == pytest.approx(tiny_classifying.run(TEXT).probabilities)
    every = client.predict(TEXT, api_name="/attention")
    assert (every["kind"], every["keys"]) == ("cross", run.attention["cross"].key_tokens)
    assert_allclose(every["weights"], run.attention["cross"].weights, atol=1e-6)
    one = client.predict(TEXT, model="translator", kind="decoder", layer=0, head=3, api_name="/attention")
    assert_allclose(one["weights"], run.attention["decoder"].weights[0, 3], atol=1e-6)


@pytest.mark.parametrize(
    ("endpoint", "arguments", "message"),
    [
        ("translate", {"text": "very " * 600}, "limit is 128"),
        ("translate", {"text": TEXT, "model": "classifier"}, "not for what classifier"),
        ("classify", {"text": TEXT, "model": "./checkpoints/classifier"}, "Choose from"),
        ("attention", {"text": TEXT, "layer": 2}, "0 to 1"),
        ("attention", {"text": TEXT}, "Name a layer and a head"),
    ],
)
def test_gradio_client_has_the_pages_limits(client, monkeypatch, endpoint, arguments, message):
    monkeypatch.setattr(endpoints, "MOST_WEIGHTS", 100)
    with pytest.raises(AppError, match=message):
        client.predict(**arguments, api_name=f"/{endpoint}")


@pytest.mark.parametrize("auth", [None, ("anyone", "rose"), ("tulip", "")])
def test_gradio_client_needs_the_password(served, auth):
    with pytest.raises(AuthenticationError):
        Client(served.url, auth=auth, verbose=False, analytics_enabled=False)


def test_the_environment_neither_opens_a_tunnel_nor_stops_the_start(monkeypatch, tunnels, bystander):
    proxy, asked = bystander
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    for name, value in {"KAGGLE_KERNEL_RUN_TYPE": "Interactive", "GRADIO_SHARE": "true", "http_proxy": proxy}.items():
        monkeypatch.setenv(name, value)
    server.launch(Host({}), Options.read(port=free_port())).stop()
    assert not tunnels and not asked and "no_proxy" not in os.environ


@pytest.mark.full
def test_a_socks_proxy_stops_neither_gradios_import_nor_the_start(monkeypatch, bystander):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("all_proxy", bystander[0].replace("http", "socks"))
    with launching.served() as (address, _):
        assert httpx.get(address, trust_env=False).is_success
