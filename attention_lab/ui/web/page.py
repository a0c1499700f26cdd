"""The Gradio shell: one HTML component, which static/shell/shell.js fills."""

import html
import json
from urllib.parse import quote

import gradio as gr

from attention_lab.exports.page import STATIC, modules_from
from attention_lab.locales import languages, messages, say
from attention_lab.ui.serving.host import Host
from attention_lab.ui.serving.lanes import PLACES

from .endpoints import add_endpoints


def build_page(host: Host) -> gr.Blocks:
    with gr.Blocks(title=say("title"), analytics_enabled=False, fill_width=True) as page, gr.Column(elem_id="lab"):
        boot = (STATIC / "boot.js").read_text(encoding="utf-8")
        failure = json.dumps({code: messages(code)["boot.failed"] for code in languages()}, ensure_ascii=False)
        shell = f'<div class="shell" data-failure="{html.escape(failure)}"></div>'
        gr.HTML(html_template=shell, js_on_load=boot, apply_default_css=False)
        add_endpoints(host)
    return page.queue(max_size=PLACES, api_open=False)


def page_head() -> str:
    """Return the HTML for <head>. It preloads the first tab's modules, which would else be found a level at a time."""
    modules = modules_from("shell/shell.js", "tabs/explore/explore.js")
    links = (f'<link rel="modulepreload" href="_lab/{name}">' for name in modules)
    # Chromium fetches an icon with an address again whenever the address bar changes, which is at every click.
    icon = f'<link rel="icon" href="data:image/svg+xml,{quote((STATIC / "icon.svg").read_bytes())}">'
    return (STATIC / "head.html").read_text(encoding="utf-8") + icon + "".join(links)
