"""Our own routes: the one through which the page asks for everything, the login, and its files."""

import asyncio
import gzip
import json
import secrets
from collections.abc import AsyncGenerator, AsyncIterator
from concurrent.futures import Future
from contextlib import aclosing
from typing import Any, NotRequired, cast

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Route
from typing_extensions import TypedDict

from attention_lab.locales import say, speaking
from attention_lab.payloads.packing import Payload
from attention_lab.ui.refusals import Handled, Unavailable, refusal
from attention_lab.ui.serving.addresses import is_loopback
from attention_lab.ui.serving.host import Host, settled
from attention_lab.ui.serving.pictures import MOST_UPLOAD_BYTES
from attention_lab.ui.serving.scheduler import NewsListener
from attention_lab.ui.tabs.handlers import ROUTES
from attention_lab.ui.tabs.settings import PageWords, settings, words

from .files import file_routes, takes_gzip

MOST_BODY_BYTES = MOST_UPLOAD_BYTES * 4 // 3 + 100_000
WELL_ZIPPED_BYTES = 500_000
"""A larger reply is compressed quickly rather than well."""
UNBUFFERED = {"X-Accel-Buffering": "no", "Content-Encoding": "identity"}
"""Otherwise nginx, or Gradio's compression, would hold a stream's lines back."""


class Envelope(TypedDict):
    """What the browser sends. The first of `languages` that there are words for is used."""

    name: str
    request: NotRequired[object]
    languages: NotRequired[list[str]]
    password: NotRequired[str | None]
    key: NotRequired[str | None]
    visitor: NotRequired[str]
    """Made up by each page as it opens. It tells which presets are still in use."""
    stream: NotRequired[bool]
    """Asks for lines of JSON: any number of Replies with `progress` or a `part`, and last the usual one."""


class WorkDone(TypedDict):
    done: int
    total: int


class Reply(Handled, total=False):
    locked: PageWords
    progress: WorkDone
    part: object
    """The reply as it stands. It replaces the part before."""
    server: str
    """Changes when the server restarts."""


class _News:
    """The latest that a handler has told from its own thread. A slow reader misses some, and never falls behind."""

    def __init__(self) -> None:
        self._loop, self._changed, self._unread = asyncio.get_running_loop(), asyncio.Event(), dict[str, Any]()

    def tell(self, news: dict[str, Any]) -> None:
        self._loop.call_soon_threadsafe(self._note, news)

    def _note(self, news: dict[str, Any]) -> None:
        self._unread |= news
        self._changed.set()

    async def replies(self, request: Request, ticket: "Future[Handled]") -> AsyncGenerator[Reply]:
        """Yield the news, and last the answer. A browser that closes its connection ends this, and the work too."""
        answer, leaving = asyncio.wrap_future(ticket), asyncio.ensure_future(request.receive())
        answer.add_done_callback(lambda _: self._changed.set())
        leaving.add_done_callback(lambda _: self._changed.set())
        try:
            while await self._changed.wait() and not leaving.done() and not answer.cancelled():
                self._changed.clear()
                if answer.done():
                    yield {**answer.result()}
                    return
                unread, self._unread = self._unread, {}
                yield cast(Reply, unread)
        finally:
            ticket.cancel()
            leaving.cancel()


def _envelope(body: bytes) -> Payload:
    """Return the JSON object in a request's body, or an empty one if there is none."""
    try:
        return dict(json.loads(body))
    except (ValueError, TypeError, RecursionError):
        return {}


def _submit(host: Host, request: Request, envelope: Payload, listener: NewsListener | None) -> "Future[Handled]":
    name = envelope.get("name")
    if name == "settings":
        try:
            return host.scheduler.submit("quick", lambda: {"data": settings(host, envelope.get("key"), request)})
        except Unavailable as error:
            return settled(refusal(error))
    if name == "ping":
        return settled({"data": {}})
    if not isinstance(name, str) or name not in ROUTES:
        return settled({"error": say("error.request")})
    visitor = visitor[:64] if isinstance(visitor := envelope.get("visitor"), str) else None
    return host.submit(ROUTES[name], envelope.get("request"), visitor, listener)


def lab_routes(host: Host) -> list[BaseRoute]:
    started = secrets.token_hex(4)

    def line(reply: Reply) -> bytes:
        text = json.dumps({**reply, "server": started}, separators=(",", ":"), ensure_ascii=False)
        # Half of a surrogate pair, which UTF-8 cannot hold, becomes its JSON escape.
        return text.encode(errors="backslashreplace") + b"\n"

    def whole(reply: Reply, compress: bool) -> Response:
        content, headers = line(reply), {"Content-Encoding": "gzip"} if compress else {}
        content = gzip.compress(content, 6 if len(content) < WELL_ZIPPED_BYTES else 1) if compress else content
        return Response(content, headers=headers, media_type="application/json")

    async def lines(replies: AsyncGenerator[Reply]) -> AsyncIterator[bytes]:
        async with aclosing(replies):
            async for reply in replies:
                yield await asyncio.to_thread(line, reply)

    async def ask(request: Request) -> Response:
        # Another site's form cannot send this type.
        if request.headers.get("content-type") != "application/json":
            return Response(status_code=415)
        envelope, news = _envelope(await request.body()), _News()
        known = host.login.knows(request, envelope.get("key"))
        accepted = not known and await host.login.accepts(envelope.get("password"))
        wishes = envelope.get("languages")
        with speaking(*(wishes[:20] if isinstance(wishes, list) else [])):
            if not (known or accepted):
                return whole({"error": say("error.password"), "locked": words()}, _compresses(request, envelope))
            ticket = _submit(host, request, envelope, news.tell if envelope.get("stream") else None)
        replies = news.replies(request, ticket)
        response: Response
        if envelope.get("stream"):
            response = StreamingResponse(lines(replies), headers=UNBUFFERED, media_type="application/x-ndjson")
        elif found := [reply async for reply in replies]:
            response = await asyncio.to_thread(whole, found[-1], _compresses(request, envelope))
        else:
            return Response(status_code=204)
        return host.login.remember(response) if accepted else response

    async def login(request: Request) -> Response:
        """For gradio_client, which sends a user name too. Any will do."""
        if not host.access.asks(request):
            return JSONResponse({"success": True})
        if await host.login.accepts(QueryParams(await request.body()).get("password")):
            return host.login.remember(JSONResponse({"success": True}))
        return JSONResponse({"success": False}, 401)

    # The underscore keeps ours apart from any root path, which Starlette would strip from them too.
    return [Route("/login", login, methods=["POST"]), Route("/_lab/ask", ask, methods=["POST"]), *file_routes()]


def _compresses(request: Request, envelope: Payload) -> bool:
    """Compressing saves time over Wi-Fi and costs time on one machine. There, only the page's words are worth it."""
    is_worth_it = envelope.get("name") == "settings" or not is_loopback(request.url.hostname or "")
    return is_worth_it and takes_gzip(request.headers)
