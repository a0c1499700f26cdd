"""The least that a Gradio page with PyTorch behind it can be."""

import sys

import gradio as gr
import torch

with gr.Blocks(analytics_enabled=False) as page:
    gr.Textbox(torch.__version__, lines=2)

if __name__ == "__main__":
    theme = gr.themes.Base(font=["system-ui"], font_mono=["monospace"])
    _, url, _ = page.launch(
        server_port=int(sys.argv[-1]), theme=theme, ssr_mode=False, quiet=True, prevent_thread_lock=True
    )
    print(f"The page is at {url} now", flush=True)
    page.block_thread()
