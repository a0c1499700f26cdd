"""Puts the page on a port."""

import os
import socket
from pathlib import Path
from typing import Any

import gradio as gr
import plotly
import torch
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from attention_lab.locales import say
from attention_lab.model import InputError
from attention_lab.runners.loading import BUNDLED_MODELS, load
from attention_lab.runners.runner import Runner

from .host import Host
from .page import STATIC, build_page

PLOTLY = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"


class _RevalidatedFiles(StaticFiles):
    """After an upgrade, a browser must not mix modules that it has kept with new ones."""

    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = "no-cache"
        return response


def serve(host: str = "127.0.0.1", port: int | None = None, device: str = "auto", model: str | None = None) -> None:
    """Returns when the server is stopped. With no `port`, takes the first free one from 7860."""
    _check_address(host, port)
    # Operations this small gain little from a second thread, and lose much when the browser needs that core.
    torch.set_num_threads(1)
    page = build_page(Host(_offered(model, device), workers=max(2, min(os.cpu_count() or 1, 8))))
    routes = [
        Route("/lab/plotly.min.js", lambda _: FileResponse(PLOTLY)),
        Mount("/lab", _RevalidatedFiles(directory=STATIC)),
    ]
    _, url, _ = page.launch(
        server_name=host,
        server_port=port,
        # System fonts: a web font that cannot be reached would hold up the whole page.
        theme=gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]),
        head_paths=STATIC / "head.html",
        favicon_path=STATIC / "icon.svg",
        app_kwargs={"routes": routes},
        max_file_size=1,
        footer_links=[],
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
        quiet=True,
        prevent_thread_lock=True,
    )
    print(say("cli.serving", url=url), flush=True)
    page.block_thread()


def _offered(model: str | None, device: str) -> dict[str, Runner]:
    """The page opens on the first. A folder's id is its name alone, so that visitors learn no path."""
    models = {}
    if model:
        name = Path(model).expanduser().resolve().name
        models[f"{name}/" if model not in BUNDLED_MODELS else model] = load(model, device)
    return models | {name: load(name, device) for name in BUNDLED_MODELS if name not in models}


def _check_address(host: str, port: int | None) -> None:
    """Gradio reports a wrong host, too, as a lack of free ports."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host.strip("[]"), port or 0), family=family).close()
    except (OSError, OverflowError) as error:
        raise InputError(say("cli.address", host=host, port=port or "", reason=error)) from error
