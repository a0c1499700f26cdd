"""`lab.serve` and the command with no option set: nothing leaks, and nothing is lost."""

import re
import socket
import sqlite3
import stat
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import gradio
import httpx
import pytest
import torch
from gradio import tunneling
from starlette.applications import Starlette
from starlette.testclient import TestClient

import attention_lab as lab
from attention_lab.cli import main
from attention_lab.ui.serving import access, opening, room_file
from attention_lab.ui.serving.access import Access
from attention_lab.ui.serving.host import Host
from attention_lab.ui.serving.room import Room
from attention_lab.ui.web import server
from attention_lab.ui.web.options import Options
from attention_lab.ui.web.routes import lab_routes
from benchmarks import launching

PLACE = {"id": "01-tokens", "step": 0}
STUDENT = {"voter": "ab" * 16, "place": PLACE}
OUTSIDER = "93.184.215.14"
"""A public address. It is only ever named in a request to this test's own app."""
PLAIN = {"trust_env": False, "verify": False}
"""No proxy, and no time spent on reading certificates for a connection that has no TLS."""
TUNNEL = "import time; print('start proxy success: https://t.invalid', flush=True); time.sleep(600)"


@pytest.fixture(autouse=True)
def tunnels(monkeypatch, tmp_path):
    """Gradio's Tunnels, whose program is a stand-in that connects to nothing. The models are only a test's own."""
    program = tmp_path / "frpc"
    program.write_text(f"#!{sys.executable} -S\n{TUNNEL}")
    program.chmod(0o700)
    monkeypatch.setattr(tunneling, "BINARY_PATH", str(program))
    monkeypatch.setattr(tunneling, "CURRENT_TUNNELS", opened := [])
    monkeypatch.setattr(gradio.networking, "GRADIO_SHARE_SERVER_ADDRESS", "t.invalid:1")
    monkeypatch.setattr(access, "PENALTY_SECONDS", 0)
    monkeypatch.setattr(opening, "BUNDLED_MODELS", ())
    monkeypatch.setenv("GRADIO_ANALYTICS_ENABLED", "False")
    monkeypatch.setenv("ATTENTION_LAB_DATA", str(tmp_path))
    yield opened
    for each in opened:
        each.kill()


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.fixture
def serve(tiny_classifying, port):
    started = []

    def serve(**options):
        started.append(lab.serve(tiny_classifying, **{"port": port, "block": False} | options))
        return started[-1]

    yield serve
    for each in started:
        each.stop()


def ask(url, name="settings", request=None, **envelope):
    return httpx.post(f"{url}_lab/ask", json={"name": name, "request": request, **envelope}, **PLAIN).json()


def key_of(running):
    return running.own_link.partition("#key=")[2]


def test_python_and_the_command_line_read_the_environment_alike(serve, port, monkeypatch):
    def look(running):
        seen.append((running.url, "locked" in ask(running.url), "data" in ask(running.url, password="tulip")))
        monkeypatch.setattr(running.stopped, "wait", Mock(side_effect=KeyboardInterrupt))
        wait(running)

    seen, wait = [], server.Server.wait
    monkeypatch.setattr(server.Server, "wait", look)
    monkeypatch.setenv("ATTENTION_LAB_PASSWORD", "tulip")
    monkeypatch.setenv("GRADIO_SERVER_NAME", "localhost")
    monkeypatch.setenv("GRADIO_SERVER_PORT", str(port))
    assert not serve(port=None, block=None).page.is_running and main(["--no-browser"]) == 0
    assert seen == [(f"http://localhost:{port}/", True, True)] * 2
    assert Options.read(port=1, host="::1", password="rose") == Options(port=1, host="::1", password="rose")
    monkeypatch.setenv("GRADIO_SERVER_PORT", "http")
    with pytest.raises(lab.InputError, match="GRADIO_SERVER_PORT"):
        Options.read()


def test_sharing_makes_a_password_for_the_qr_code_and_stopping_closes_the_tunnel(serve, port, tunnels, capsys):
    other = subprocess.Popen([sys.executable, "-S", "-c", TUNNEL, str(port)], stdout=subprocess.DEVNULL)
    running = serve(share=True)
    printed = capsys.readouterr().out
    assert f"Password: {running.password}" in printed and f"https://t.invalid/#key={key_of(running)}" in printed
    assert "locked" in (refused := ask(running.url)) and running.password not in str(refused)
    told = ask(running.url, password=running.password)["data"]
    assert (told["join_address"], told["join_password"]) == ("https://t.invalid/", running.password)
    assert tunnels[0].proc.poll() is None
    running.stop()
    assert tunnels[0].proc.poll() is not None and other.poll() is None
    other.kill()
    with pytest.raises(httpx.ConnectError):
        ask(running.url)


def test_a_tunnel_that_cannot_be_opened_leaves_the_local_page(serve, monkeypatch, capsys):
    monkeypatch.setattr(gradio.networking, "setup_tunnel", Mock(side_effect=OSError("offline")))
    running = serve(share=True)
    assert running.own_link.startswith(running.url) and "Could not create share link" in capsys.readouterr().out


def test_a_machine_with_a_public_address_asks_everyone(monkeypatch):
    monkeypatch.setattr(server, "network_address", lambda host: host)
    asks = [server._access(Options(host=host), Room()).asks() for host in (OUTSIDER, "192.168.1.5", "100.64.0.9")]
    assert asks == [True, False, False]


def told(host, client, at="http://lab.test", headers=None, **envelope):
    visitor = TestClient(Starlette(routes=lab_routes(host)), base_url=at, client=(client, 1), headers=headers)
    return visitor.post("/_lab/ask", json={"name": "settings", **envelope}).json()


@pytest.mark.parametrize(
    ("client", "forwarded", "asked"),
    [
        ("192.168.1.5", "", False),
        ("127.0.0.1", "10.0.0.3", False),
        (OUTSIDER, "", True),
        (f"::ffff:{OUTSIDER}", "10.0.0.3", True),
        ("172.17.0.1", f"{OUTSIDER}, 10.0.0.3", True),
    ],
)
def test_a_visitor_from_the_internet_needs_the_made_password_and_the_room_does_not(client, forwarded, asked):
    host, headers = Host({}), {"X-Forwarded-For": forwarded}
    assert ("locked" in told(host, client, headers=headers)) == asked
    inside = told(host, client, headers=headers, password=host.access.password)["data"]
    assert inside["join_password"] == (host.access.password if asked else None)
    assert "data" in told(Host({}, access=Access(public=True)), client, headers=headers)


def test_a_password_that_the_host_chose_is_never_sent():
    assert "tulip" not in str(told(Host({}, access=Access("tulip")), "10.0.0.3", password="tulip")["data"])


def test_a_page_opened_through_a_containers_port_is_not_given_the_containers_address():
    host = Host({})
    host.join_address = "http://172.17.0.2:7860/"
    found = [told(host, client, "http://localhost:7860")["data"] for client in ("172.17.0.1", "127.0.0.1")]
    assert [each["join_address"] for each in found] == [None, host.join_address]


@pytest.mark.parametrize("share", [False, True])
def test_a_notebook_saves_no_secret_and_colab_shows_the_page_inline(serve, port, monkeypatch, capsys, tunnels, share):
    colab = SimpleNamespace(output=Mock())
    for name, module in {
        "IPython": SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=None)),
        "google": Mock(colab=colab),
        "google.colab": colab,
    }.items():
        monkeypatch.setitem(sys.modules, name, module)
    running, threads = serve(share=share), torch.get_num_threads()
    saved = f"{capsys.readouterr()} {running!r} {running._repr_html_()} {colab.output.mock_calls}"
    assert key_of(running) not in saved and not re.search(r"\w{4}-\w{4}-\w{4}", saved)
    assert [call.args for call in colab.output.serve_kernel_port_as_iframe.mock_calls] == ([] if share else [(port,)])
    assert len(tunnels) == share and torch.get_num_threads() == threads
    assert ask(running.url, password=running.password)["data"]["may_train"] != share


def test_serving_again_replaces_the_server_and_the_class_goes_on(serve, tmp_path):
    first = serve(password="tulip")
    host = {"key": key_of(first), "tab": "a"}
    ask(first.url, "room", STUDENT | {"votes": [PLACE | {"choice": 2}]}, password="tulip")
    ask(first.url, "lead_room", host | {"reveal": PLACE, "leading": True, "view": {"tab": "masks"}}, password="tulip")
    second = serve(password="tulip")
    assert second.url == first.url and not first.page.is_running
    assert ask(second.url, "room", STUDENT | host, key=host["key"])["data"]["lead"]["yours"]
    news = ask(second.url, "room", STUDENT, password="tulip")["data"]
    assert (news["tally"]["counts"], news["tally"]["mine"], news["lead"]["view"]["tab"]) == ([0, 0, 1, 0], 2, "masks")
    files = [tmp_path / "rooms", *(tmp_path / "rooms").iterdir()]
    assert not [each for each in files if stat.S_IMODE(each.stat().st_mode) & 0o077]

    def stored():
        return b"".join(each.read_bytes() for each in files[1:])

    assert STUDENT["voter"].encode() in stored() and b"tulip" not in stored()
    ask(second.url, "lead_room", host | {"new_class": True}, key=host["key"])
    assert STUDENT["voter"].encode() not in stored()
    assert "locked" in ask(serve(password="rose").url, key=host["key"])


@pytest.mark.full
def test_votes_and_the_hosts_link_outlast_a_kill(tmp_path):
    printed = []
    with launching.served(printed=printed, data=tmp_path) as (address, _):
        ask(address, "room", STUDENT | {"votes": [PLACE | {"choice": 2}]})
    key = re.search(r"#key=(\S+)", printed[0])[1]
    with launching.served(data=tmp_path) as (address, _):
        news = ask(address, "room", STUDENT | {"key": key})["data"]
    assert news["attendance"]["has_votes"] and news["tally"]["mine"] == 2


def test_two_servers_have_a_room_each_and_a_class_can_move_to_another_port():
    def secrets(*ports):
        with room_file.stored_room(ports[0]) as first, room_file.stored_room(ports[1]) as second:
            return Room(first).secret, Room(second).secret

    one, other = secrets(7860, 7861)
    assert one != other and secrets(7861, 7860) == (other, one) and secrets(7860, 9000) == (one, other)


def test_the_first_format_of_the_room_opens(tmp_path):
    database = sqlite3.connect(tmp_path / "room.sqlite")
    database.executescript((Path(__file__).parents[1] / "formats" / "room-1.sql").read_text())
    room = Room(room_file.connect(tmp_path / "room.sqlite"))
    room.hear_host("tab")
    assert room.tally(("01-tokens", 0)) == (2, {1: 1, 2: 1}) and room.vote_of("b" * 32, ("01-tokens", 0)) == 1
    assert room.lead.view == {"tab": "masks"}
    assert Access(secret=room.secret).key == "pdmqrvbvweam7shlshgdg2dlpcdxkubc"


def test_a_room_that_is_newer_or_damaged_is_named_and_left_alone(tmp_path):
    sqlite3.connect(tmp_path / "newer").execute("PRAGMA user_version = 2")
    (tmp_path / "damaged").write_text("not a database " * 99)
    for name, message in (("newer", "newer Attention Lab"), ("damaged", "cannot be read")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(lab.InputError, match=message):
            room_file.connect(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_with_nowhere_to_save_the_host_is_told_and_the_class_can_vote(tmp_path, capsys):
    (tmp_path / "rooms").touch()
    with room_file.stored_room(7860) as database:
        (room := Room(database)).vote("a", ("tea", 0), 1)
        assert room.has_votes and "cannot be saved" in capsys.readouterr().out


def test_a_bare_module_is_sent_to_wrap():
    with pytest.raises(lab.InputError, match="wrap"):
        lab.serve(torch.nn.Linear(2, 2))
