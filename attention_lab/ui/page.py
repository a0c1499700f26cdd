"""The Gradio shell: one HTML component, which static/core/shell.js fills."""

import gradio as gr

from attention_lab.locales import say

from .routes import STATIC


def build_page() -> gr.Blocks:
    with gr.Blocks(title=say("title"), analytics_enabled=False, fill_width=True) as page, gr.Column(elem_id="lab"):
        boot = (STATIC / "boot.js").read_text(encoding="utf-8")
        gr.HTML(html_template='<div class="shell"></div>', js_on_load=boot, apply_default_css=False)
    return page
