"""The page's files, ours and Gradio's. Each is compressed once, where Gradio would do it again for every visitor."""

import asyncio
import gzip
import re
from functools import lru_cache
from pathlib import Path

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from attention_lab.exports.page import STATIC, styles
from attention_lab.figures.theme import PLOTLY

CHECK_FIRST = "no-cache"
"""After an upgrade, a browser must not mix modules that it has kept with new ones."""
KEEP = "max-age=31536000, immutable"
"""For files whose names change with their content."""
TEXT = re.compile("html|javascript|css|svg")


@lru_cache(512)
def _zipped(content: bytes) -> bytes:
    return gzip.compress(content, 6)


def file_routes() -> list[Route]:
    """Return the routes of our own files. A Mount would find nothing once a proxy has stripped the root path."""
    ours, vendored = StaticFiles(directory=STATIC), StaticFiles(directory=PLOTLY.parent)

    async def file(request: Request) -> Response:
        if (path := request.path_params["path"]) == "lab.css":
            # Every stylesheet in one piece saves thirty requests.
            return Response(styles(), media_type="text/css")
        return await (vendored if path == PLOTLY.name else ours).get_response(path, request.scope)

    return [Route("/_lab/{path:path}", file)]


def takes_gzip(headers: Headers) -> bool:
    """Whether the client accepts gzip. Browsers take no Brotli over a classroom's plain HTTP."""
    return "gzip" in headers.get("accept-encoding", "")


async def send_file(app: ASGIApp, caching: str, scope: Scope, receive: Receive, send: Send) -> None:
    """Send what `app` answers, with `caching` as its Cache-Control, and compressed if it is text."""
    messages: list[Message] = []

    async def gather(message: Message) -> None:
        messages.append(message)

    # With that extension, a file's path is sent in place of its pieces, each of which would take a thread.
    # With nothing to receive, the app does not hear that the client has left, and so finishes its answer.
    await app({**scope, "extensions": {"http.response.pathsend": {}}}, asyncio.Future, gather)
    start, *parts = messages
    content = b"".join(Path(part["path"]).read_bytes() if "path" in part else part.get("body", b"") for part in parts)
    headers = MutableHeaders(scope=start)
    if start["status"] == 200:
        headers["Cache-Control"] = caching
        # A first visit has over a hundred files. The ETag says which version each is, and no browser asks for a part.
        del headers["Last-Modified"], headers["Accept-Ranges"]
        if content and takes_gzip(Headers(scope=scope)) and TEXT.search(headers.get("content-type", "")):
            # Not in a thread: a class that arrives together would then compress it thirty times.
            content = _zipped(content)
            headers.update({"Content-Encoding": "gzip", "Content-Length": str(len(content)), "Vary": "Accept-Encoding"})
    await send(start)
    await send({"type": "http.response.body", "body": content})
