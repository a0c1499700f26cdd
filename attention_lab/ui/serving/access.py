"""Who may come in, who is the host, and who may train."""

import asyncio
import base64
import hmac
import secrets
import time
from dataclasses import dataclass, field

from starlette.requests import Request
from starlette.responses import Response

from attention_lab.locales import say
from attention_lab.model import InputError

from .addresses import is_public

COOKIE = "attention-lab"
PENALTY_SECONDS, LONGEST_WAIT_SECONDS = 1.0, 4.0


def _same(given: object, expected: str) -> bool:
    return isinstance(given, str) and secrets.compare_digest(given.encode(errors="replace"), expected.encode())


@dataclass(frozen=True)
class Access:
    """A server's secrets. If the host chose no password, one is made, which only visitors from the internet need."""

    chosen_password: str | None = field(default=None, repr=False)
    allow_training: bool = False
    secret: bytes = field(default_factory=secrets.token_bytes, repr=False)
    """The key, the cookie and the made password follow from it, so they are the same after a restart."""
    on_internet: bool = False
    """Whether the server has a public address of its own. Then everyone is asked."""
    public: bool = False
    """Whether the host wants no password made."""

    def token(self, purpose: str) -> str:
        """Return 160 bits as letters and digits. They change when the host chooses another password."""
        signed = hmac.digest(self.secret, ascii((purpose, self.chosen_password)).encode(), "sha256")
        return base64.b32encode(signed[:20]).decode().lower()

    @property
    def key(self) -> str:
        """The secret in the host's link. A client's address could not tell the host, as a proxy hides it."""
        return self.token("key")

    @property
    def password(self) -> str:
        letters = self.token("password").translate(str.maketrans("lo", "89"))
        return self.chosen_password or "-".join(letters[at : at + 4] for at in (0, 4, 8))

    def asks(self, request: Request | None = None) -> bool:
        """Whether that visitor needs the password, or with no request, whether everyone does."""
        if self.chosen_password or self.public:
            return bool(self.chosen_password)
        return self.on_internet or (request is not None and _is_from_internet(request))

    def made_password(self, request: Request | None = None) -> str | None:
        """Return the password for the QR code, if it is needed. One that the host chose is never shown."""
        return self.password if self.asks(request) and not self.chosen_password else None

    def is_host(self, key: object) -> bool:
        return _same(key, self.key)

    def require_host(self, key: object) -> None:
        if not self.is_host(key):
            raise InputError(say("room.host_only"))

    def may_train(self, key: object) -> bool:
        return self.allow_training or self.is_host(key)


def _is_from_internet(request: Request) -> bool:
    """Whether any address on the request's way is public. A forged header can only add one, which gains nothing."""
    forwarded = ",".join(request.headers.getlist("x-forwarded-for")).split(",")
    return any(map(is_public, [*forwarded, request.client.host if request.client else ""]))


class Login:
    """Tries passwords. A class shares one address, so guessers cannot be told from students, and nobody is shut out.

    Instead each wrong password makes the next tries wait, right ones too: if those came back at once, a guesser
    would not stay for the others. Whoever has been right gets a cookie, and never waits again.
    """

    def __init__(self, access: Access) -> None:
        self._access, self._cookie, self._free_at = access, access.token("cookie"), 0.0

    def knows(self, request: Request, key: object = None) -> bool:
        """Whether that visitor may come in without sending the password."""
        access = self._access
        return not access.asks(request) or access.is_host(key) or _same(request.cookies.get(COOKIE), self._cookie)

    async def accepts(self, password: object) -> bool:
        if not password:
            return False
        right, now = _same(password, self._access.password), time.monotonic()
        wait = max(0.0, self._free_at - now)
        if not right:
            self._free_at = now + min(wait + PENALTY_SECONDS, LONGEST_WAIT_SECONDS)
        await asyncio.sleep(wait)
        return right

    def remember(self, response: Response) -> Response:
        response.set_cookie(COOKIE, self._cookie, httponly=True, samesite="strict")
        return response
