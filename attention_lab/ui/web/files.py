"""The page's files, ours and Gradio's. Each is compressed once, where Gradio would do it again for every visitor."""

import gzip
from functools import lru_cache
from importlib.metadata import distribution
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from attention_lab.exports.page import styles
from attention_lab.figures.theme import PLOTLY

STATIC = Path(__file__).parents[1] / "static"
GRADIO = Path(str(distribution("gradio").locate_file("gradio/templates/frontend")))
TEXT = (".js", ".css", ".svg")
CHECK_FIRST = "no-cache"
"""After an upgrade, a browser must not mix modules that it has kept with new ones."""
KEEP = "max-age=31536000, immutable"
"""For files whose names change with their content."""


def file_routes() -> list[Route]:
    return [
        _route("/_lab/plotly.min.js", PLOTLY.parent, CHECK_FIRST),
        Route("/_lab/lab.css", _styles),
        _route("/_lab/{path:path}", STATIC, CHECK_FIRST),
        _route("/assets/{path:path}", GRADIO / "assets", KEEP),
        _route("/static/{path:path}", GRADIO / "static", CHECK_FIRST),
    ]


def _route(address: str, folder: Path, caching: str) -> Route:
    """Serve a folder's files. A Mount would find nothing once a proxy has stripped the root path."""
    files = StaticFiles(directory=folder)

    async def file(request: Request) -> Response:
        response = await files.get_response(request.path_params.get("path", Path(address).name), request.scope)
        if _takes_gzip(request) and isinstance(response, FileResponse) and Path(response.path).suffix in TEXT:
            etag = response.headers["etag"]
            headers = {"Content-Encoding": "gzip", "ETag": f"W/{etag}", "Vary": "Accept-Encoding"}
            # Not in a thread: a class that arrives together would then compress it thirty times.
            response = Response(_zipped(Path(response.path), etag), headers=headers, media_type=response.media_type)
        response.headers["Cache-Control"] = caching
        return response

    return Route(address, file)


async def _styles(request: Request) -> Response:
    """Send every stylesheet in one piece, which saves thirty requests."""
    headers, content = {"Cache-Control": CHECK_FIRST, "Vary": "Accept-Encoding"}, styles().encode()
    if _takes_gzip(request):
        headers["Content-Encoding"], content = "gzip", _zipped_styles(content)
    return Response(content, headers=headers, media_type="text/css")


def _takes_gzip(request: Request) -> bool:
    """Whether the client accepts gzip. Browsers take no Brotli over a classroom's plain HTTP."""
    return "gzip" in request.headers.get("accept-encoding", "")


@lru_cache(1)
def _zipped_styles(content: bytes) -> bytes:
    return gzip.compress(content)


@lru_cache(512)
def _zipped(path: Path, etag: str) -> bytes:
    """Return the file compressed. `etag` changes when the file does, which keeps the cache fresh."""
    return gzip.compress(path.read_bytes(), 6)
