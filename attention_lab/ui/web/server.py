"""Puts the page on a port."""

import html
import os
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import psutil
from starlette.middleware import Middleware

from attention_lab.exports.page import STATIC
from attention_lab.lessons.reading import read_lessons
from attention_lab.locales import say
from attention_lab.runners.base import BaseRunner
from attention_lab.runners.loading import load
from attention_lab.ui.serving.access import Access
from attention_lab.ui.serving.addresses import free_port, is_loopback, is_public, network_address, without_proxy
from attention_lab.ui.serving.devices import serving_device
from attention_lab.ui.serving.host import Host
from attention_lab.ui.serving.opening import open_models
from attention_lab.ui.serving.room import Room
from attention_lab.ui.serving.room_file import stored_room
from attention_lab.ui.tabs.links import check_lessons

from .options import Options
from .routes import lab_routes

with without_proxy():
    import gradio as gr

    from .gate import Gate
    from .page import build_page, page_head

COLAB_HEIGHT = 900


@dataclass(frozen=True)
class Server:
    """The page, being served."""

    url: str
    public_url: str | None
    """The tunnel's address, if there is one."""
    own_link: str = field(repr=False)
    """The address with the host's key."""
    password: str | None = field(repr=False)
    """What every visitor is asked for, if anything."""
    page: gr.Blocks = field(repr=False)
    opened: ExitStack = field(repr=False)
    """Everything that `stop` closes."""
    stopped: threading.Event = field(default_factory=threading.Event, repr=False)

    def wait(self) -> None:
        """Block until Ctrl-C, and then stop."""
        with self.opened, suppress(KeyboardInterrupt):
            # On Windows, Ctrl-C does not end a wait that has no time limit.
            while not self.stopped.wait(0.2):
                pass

    def stop(self) -> None:
        """Close the tunnel, the port, the queue and the room's file."""
        self.opened.close()
        self.stopped.set()

    def _repr_html_(self) -> str:
        """Return a notebook's link to the page. It has no key, as notebooks are saved. Colab shows the page itself."""
        if "google.colab" in sys.modules and not self.public_url:
            return ""
        address = html.escape(self.public_url or self.url)
        return f'<a href="{address}" target="_blank">{html.escape(say("serve.open"))}</a>'


_in_background: list[Server] = []


def serve(model: Any = None, *, block: bool | None = None, **keywords: Any) -> Server:
    """Open the page on a model from `load` or `wrap`, or on one that `--model` could name.

    The keywords are the fields of `Options`: see docs/hosting.md. It blocks in a script. In a notebook it returns at
    once, and takes the place of the server that it started before.
    """
    options = Options.read(**keywords)
    if isinstance(model, str | PathLike):
        model = os.fspath(model)
    elif model is not None and not isinstance(model, BaseRunner):
        model = load(model, options.device)
    lessons = read_lessons(Path(options.lessons) if options.lessons else None)
    check_lessons(lessons)
    while _in_background:
        _in_background.pop().stop()
    options = replace(options, port=(port := free_port(options.host, options.port)))
    models = open_models(model, serving_device(options.device), options.presets, options.model_memory * 1e9)
    with ExitStack() as opened:
        room = Room(opened.enter_context(stored_room(port)))
        workers = max(2, min(os.cpu_count() or 1, 8))
        server = launch(Host(models, workers, _access(options, room), lessons, room), options, opened)
    if options.open_browser:
        threading.Thread(target=webbrowser.open, args=[server.own_link], daemon=True).start()
    if "google.colab" in sys.modules and not options.share:
        from google.colab import output  # type: ignore[import-not-found]

        output.serve_kernel_port_as_iframe(port, height=COLAB_HEIGHT)
    # Every interactive Python sets this prompt, a notebook's too.
    if not hasattr(sys, "ps1") if block is None else block:
        print(say("cli.stopping"), flush=True)
        server.wait()
    else:
        _in_background.append(server)
    return server


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


def _access(options: Options, room: Room) -> Access:
    on_internet = options.share or is_public(network_address(options.host) or "")
    # A notebook's link has no key. While no other machine can reach the page, its owner may train without one.
    alone = _in_notebook() and is_loopback(options.host) and not options.share and not options.root_path
    return Access(options.password, options.allow_training or alone, room.secret, on_internet, options.public)


def launch(lab: Host, options: Options, opened: ExitStack | None = None) -> Server:
    """Start to listen. The Server takes over what is in `opened`, and closes that last."""
    page = build_page(lab)
    with opened or ExitStack() as opened, without_proxy(options.host):
        opened.callback(page.close, verbose=False)
        opened.callback(lab.scheduler.close)
        with _closing_tunnel(opened, options.port):
            _, url, public_url = page.launch(
                server_name=options.host,
                server_port=options.port,
                root_path=options.root_path,
                # System fonts: a web font that cannot be reached would hold up the whole page.
                theme=gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]),
                head=page_head(),
                favicon_path=STATIC / "icon.svg",
                app_kwargs={"routes": lab_routes(lab), "middleware": [Middleware(Gate, lab.login)]},
                footer_links=[],
                state_session_capacity=100,
                # Left unsaid, the environment would decide these: a tunnel, and servers that are not behind the gate.
                share=options.share,
                ssr_mode=False,
                num_workers=0,
                mcp_server=False,
                run_history=False,
                enable_monitoring=False,
                inline=False,
                quiet=True,
                prevent_thread_lock=True,
            )
        public_url = public_url and f"{public_url.rstrip('/')}/"
        address = network_address(options.host)
        lab.join_address = public_url or (address and f"http://{address}:{options.port}/")
        password = lab.access.password if lab.access.asks() else None
        server = Server(url, public_url, f"{public_url or url}#key={lab.access.key}", password, page, opened.pop_all())
    # In one write, so that a program that waits for the first line finds the others too.
    print("\n".join(_greeting(server, lab, options)), flush=True)
    return server


@contextmanager
def _closing_tunnel(opened: ExitStack, port: int | None) -> Iterator[None]:
    """Have `opened` end any process that is started inside with that port among its arguments.

    Gradio's tunnel is such a process. Gradio's own `close` leaves it open, to whatever listens on that port next.
    """

    def end(tunnel: psutil.Process) -> None:
        with suppress(psutil.Error):
            tunnel.kill()
            tunnel.wait()

    earlier = set(psutil.Process().children())
    try:
        yield
    finally:
        for child in set(psutil.Process().children()) - earlier:
            with suppress(psutil.Error):
                if str(port) in child.cmdline():
                    opened.callback(end, child)


def _greeting(server: Server, lab: Host, options: Options) -> list[str]:
    lines = [say("cli.serving", url=server.url)]
    # A container's own address is of no use to a class. The Dockerfile sets this variable, as Podman does.
    if lab.join_address and (server.public_url or "container" not in os.environ):
        lines.append(say("cli.join", url=lab.join_address))
    if _in_notebook():
        return [*lines, say("serve.secrets")] if lab.join_address or server.password else lines
    lines.append(say("cli.host_link", url=server.own_link))
    if made := lab.access.made_password():
        lines.append(say("serve.password", password=made))
    elif (lab.join_address or options.root_path) and not server.password and not lab.access.public:
        lines.append(say("serve.outsiders", password=lab.access.password))
    return lines
