"""The Gradio shell: a header and the tabs, each an HTML component that an ES module fills."""

from pathlib import Path

import gradio as gr

from attention_lab.locales import say

from . import anatomy, explore, masks, positions, reasons
from .host import Host, Payload
from .settings import settings

STATIC = Path(__file__).with_name("static")
TABS = ("explore", "anatomy", "positions", "masks")
HANDLERS = {
    handler.__name__: handler for tab in (explore, anatomy, reasons, positions, masks) for handler in tab.HANDLERS
}


def build_page(host: Host) -> gr.Blocks:
    described = settings(host)

    def describe(_: object) -> Payload:
        return described

    # Server functions skip Gradio's queue, which is three times slower. The Host has its own.
    def ask(asked: object) -> Payload:
        match asked:
            case {"name": str(name), "request": request} if name in HANDLERS:
                return host.answer(HANDLERS[name], request)
        return {"error": say("error.request")}

    def view(module: str) -> None:
        gr.HTML(
            module,
            html_template=f'<div class="view {module}"></div>',
            js_on_load=(STATIC / "boot.js").read_text(encoding="utf-8"),
            server_functions=[describe, ask],
            apply_default_css=False,
        )

    with gr.Blocks(title=say("title"), analytics_enabled=False, fill_width=True) as page, gr.Column(elem_id="lab"):
        view("header")
        with gr.Tabs():
            for tab in TABS:
                with gr.Tab(say(f"tab.{tab}"), id=tab):
                    view(tab)
    return page
