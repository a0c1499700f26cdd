"""Servers in the test's own process, and pages that are quick to load, for tests that need several of them."""

import json
import socket

import attention_lab as lab
from attention_lab.exports.page import STATIC
from attention_lab.ui.web.page import page_head

WITHOUT_GRADIO = f"""addEventListener("DOMContentLoaded", () => {{
    document.head.append(document.createRange().createContextualFragment({json.dumps(page_head())}));
    document.body.innerHTML = '<div id="lab"><div class="shell"></div></div>';
    {(STATIC / "boot.js").read_text(encoding="utf-8")}
}})"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def serve(port=None, **options):
    return lab.serve(port=port or free_port(), presets=False, block=False, **options)


def without_gradio(page):
    """Gradio's scripts take most of a page's time to load, and all they do here is to add our head and run boot.js."""
    # Unlike a route of Playwright's, this leaves the browser's cache on.
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.setBlockedURLs", {"urls": ["*/assets/*"]})
    page.add_init_script(WITHOUT_GRADIO)
    return page


def keep_asking(page):
    """A page that comes back into sight asks the room at once, so this spares a test the wait for the next poll."""
    page.add_init_script("setInterval(() => document.dispatchEvent(new Event('visibilitychange')), 300)")
    return page
