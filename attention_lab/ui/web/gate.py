"""Every request passes here before any route. What is not listed is closed, whatever Gradio offers or adds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from http import HTTPStatus

from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Match, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from attention_lab.ui.serving.access import Login

from .endpoints import MOST_CALL_BYTES, is_plain_call
from .files import CHECK_FIRST, KEEP, send_file
from .routes import MOST_BODY_BYTES


@dataclass(frozen=True)
class OpenRoute:
    method: str
    path: str
    needs_login: bool = False
    most_bytes: int = 0
    takes: Callable[[bytes], bool] = lambda body: True
    caching: str | None = None
    """For one of the page's files, how long a browser may keep it."""

    @cached_property
    def _route(self) -> Route:
        return Route(self.path, Response(), methods=[self.method])

    def matches(self, scope: Scope) -> bool:
        """Match as the router does, so that the two cannot read one address in two ways."""
        return self._route.matches(scope)[0] is Match.FULL


PAGE_FILES = ("/", "/_lab/{path:path}", "/static/{path:path}", "/theme.css", "/favicon.ico", "/manifest.json")
OPEN_ROUTES = (
    # The page's password comes inside each of its requests.
    OpenRoute("POST", "/_lab/ask", most_bytes=MOST_BODY_BYTES),
    OpenRoute("GET", "/assets/{path:path}", caching=KEEP),
    *(OpenRoute("GET", path, caching=CHECK_FIRST) for path in PAGE_FILES),
    # What gradio_client uses.
    OpenRoute("POST", "/login", most_bytes=10_000),
    OpenRoute("GET", "/config", needs_login=True),
    OpenRoute("GET", "/gradio_api/info", needs_login=True),
    OpenRoute("POST", "/gradio_api/queue/join", needs_login=True, most_bytes=MOST_CALL_BYTES, takes=is_plain_call),
    OpenRoute("GET", "/gradio_api/queue/data", needs_login=True),
)
START_UP = OpenRoute("GET", "/gradio_api/startup-events")
"""Gradio calls this once, to start its own queue. Even when idle, that wakes a thousand times a second and slows the
models. Only gradio_client needs it, so the call is held back until the first such client comes."""


class Gate:
    def __init__(self, app: ASGIApp, login: Login) -> None:
        self._app, self._login = app, login
        self._launched = False
        self._held_start_up: Scope | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            try:
                answer = await self._checked(Request(scope, receive))
            except ClientDisconnect:
                return
        else:
            answer = self._app if scope["type"] == "lifespan" else WebSocketClose()
        await answer(scope, receive, send)

    async def _checked(self, request: Request) -> ASGIApp:
        """Return a refusal, or the app with the body that has been read."""
        if not self._launched and START_UP.matches(request.scope):
            self._launched, self._held_start_up = True, dict(request.scope)
            return Response()
        if not (route := next((each for each in OPEN_ROUTES if each.matches(request.scope)), None)):
            return _refusal(HTTPStatus.NOT_FOUND)
        if route.needs_login and not self._login.knows(request):
            return _refusal(HTTPStatus.UNAUTHORIZED)
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > route.most_bytes:
                return _refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        if not route.takes(bytes(body)):
            return _refusal(HTTPStatus.BAD_REQUEST)
        if route.needs_login and (start_up := self._held_start_up):
            self._held_start_up = None
            await self._with_body(b"", start_up, request.receive, _ignore)
        app = partial(self._with_body, bytes(body))
        return partial(send_file, app, route.caching) if route.caching else app

    async def _with_body(self, body: bytes, scope: Scope, receive: Receive, send: Send) -> None:
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def body_first() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, body_first, send)


async def _ignore(message: Message) -> None:
    pass


def _refusal(status: HTTPStatus) -> Response:
    return PlainTextResponse(status.phrase, status)
