"""Keeps other accounts and other sites out, and keeps the page from reaching them."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fairdice.tasks.studio import MAX_BYTES

_MAX_REQUEST_BYTES = MAX_BYTES + 100_000  # the largest file that any reader takes, and its wrapping
# NiceGUI starts from a script in the page, and compiles its templates there.
_POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; connect-src 'self' ws://{host}; frame-ancestors 'none'; form-action 'none'"
)
_NO_TOKEN = (
    "Open the whole address that `fairdice studio` printed. Its token is new each time that it starts."
)


class Guard:
    """Wraps an app. Every request needs the token: in its address, or in the cookie that this then sets.

    A site whose name was pointed at this machine also fails by Host; any other, by Origin.
    """

    def __init__(self, app: ASGIApp, host: str, port: int) -> None:
        self.app, self._token = app, secrets.token_hex(24)
        self.address = f"http://{host}:{port}/?token={self._token}"
        self._cookie = f"fairdice-{port}"  # all ports of a host share their cookies
        endings = [f":{port}", *[""] * (port == 80)]
        self._hosts = {name + ending for name in (host, "localhost") for ending in endings}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        asked = HTTPConnection(scope)
        headers, is_invited = asked.headers, self._is_token(asked.query_params.get("token", ""))

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                added = MutableHeaders(scope=message)
                added["content-security-policy"] = _POLICY.format(host=headers["host"])
                if is_invited:
                    added.append(
                        "set-cookie", f"{self._cookie}={self._token}; Path=/; HttpOnly; SameSite=Lax"
                    )
            await send(message)

        if not self._is_own(asked):
            refusal = PlainTextResponse("The studio answers only its own page.", 403)
        elif not (is_invited or self._is_token(asked.cookies.get(self._cookie, ""))):
            refusal = PlainTextResponse(_NO_TOKEN, 403)
        elif "transfer-encoding" in headers or int(headers.get("content-length", 0)) > _MAX_REQUEST_BYTES:
            refusal = PlainTextResponse("The file is too large, or does not state its size.", 413)
        else:
            return await self.app(scope, receive, send_with_policy)
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close"})
        return await refusal(scope, receive, send)

    def _is_token(self, text: str) -> bool:
        return text.isascii() and secrets.compare_digest(text, self._token)

    def _is_own(self, asked: HTTPConnection) -> bool:
        headers = asked.headers
        host = headers.get("host", "").lower()
        # A picture or a frame on another site sends no Origin. A link that the user follows is welcome.
        is_embedded = (
            headers.get("sec-fetch-site") in ("cross-site", "same-site")
            and headers.get("sec-fetch-dest") != "document"
        )
        return host in self._hosts and headers.get("origin") in (None, f"http://{host}") and not is_embedded
