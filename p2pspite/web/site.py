"""The HTTP and WebSocket server: what it answers, and its limits."""

import asyncio
import logging
import socket
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from http import HTTPStatus
from typing import Any

from websockets import http11
from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from p2pspite.common.errors import SpiteError
from p2pspite.net.addresses import format_address
from p2pspite.net.token_bucket import TokenBucket
from p2pspite.system.sockets import Listening, allow_quick_rebind, send_at_once
from p2pspite.web.assets import assets, headers
from p2pspite.web.conversation import MAX_MESSAGE, converse
from p2pspite.web.passes import Passes

MAX_STRANGERS = 96  # connections that have shown no secret; past this the oldest is dropped
# Eight phones behind one repeater load the page at once, each over six connections.
MAX_STRANGERS_AT_AN_ADDRESS = 56
CONNECTIONS_A_SECOND, CONNECTION_BURST = 40, 400  # from one address
REQUEST_SECONDS = 5.0
BYTES_A_SECOND, BYTE_BURST = 12 * 1024, 64 * 1024  # on one connection, pings included
MAX_UNSENT = 1024 * 1024

# Cookies go by host and not by port, so those of other programs on this machine come here too.
http11.MAX_LINE_LENGTH = 48 * 1024

_MAX_ADDRESSES = 1024
_LAST_WORDS = 0.3  # seconds
# A bad request is its sender's business, and must not be written over the console.
_SILENT = logging.Logger("p2pspite.web", logging.CRITICAL + 1)


class Site:
    """Serves the page's files to anyone, and a socket to whoever shows a secret."""

    def __init__(self) -> None:
        self.passes = Passes()
        self.port = 0
        self._hosts: list[str] = []
        self._starting: list[asyncio.Future[Server]] = []
        self._strangers: dict[ServerConnection, str] = {}  # with their addresses, oldest first
        self._callers: set[ServerConnection] = set()
        self._rates: dict[str, TokenBucket] = {}

    def listen(self, hosts: Sequence[str], port: int) -> None:
        """On those that it does not listen on yet. With a `port` of 0, any is taken."""
        for host in (host for host in hosts if host not in self._hosts):
            listening = _bound(host, self.port or port)
            self.port = listening.getsockname()[1]
            self._hosts.append(host)
            self._starting.append(asyncio.ensure_future(self._serve(listening)))

    def listen_near(self, host: str, port: int) -> None:
        """On any port, if that one is taken."""
        try:
            self.listen([host], port)
        except SpiteError:
            self.listen([host], 0)

    def link(self, host: str, secret: str) -> str:
        """A browser sends no fragment in a request, so the secret is in no log."""
        return f"http://{format_address((host, self.port))}/#{secret}"

    async def close(self) -> None:
        servers = await asyncio.gather(*self._starting)
        for server in servers:
            server.close(close_connections=False)  # each says its own farewell
        closing = [asyncio.ensure_future(server.wait_closed()) for server in servers]
        if closing:
            await asyncio.wait(closing, timeout=_LAST_WORDS)
        for caller in list(self._callers):
            caller.transport.abort()
        await asyncio.gather(*closing)

    async def _serve(self, listening: socket.socket) -> Server:
        return await serve(
            self._converse,
            sock=listening,
            process_request=self._answer,
            create_connection=partial(_Counted, self),  # type: ignore[arg-type]
            open_timeout=REQUEST_SECONDS,
            close_timeout=1,
            ping_interval=None,
            compression=None,
            max_size=MAX_MESSAGE,
            server_header=None,
            logger=_SILENT,
        )

    def meet(self, caller: ServerConnection, address: str) -> None:
        if len(self._rates) > _MAX_ADDRESSES:
            self._rates.clear()
        rate = self._rates.setdefault(address, TokenBucket(CONNECTIONS_A_SECOND, CONNECTION_BURST))
        if not rate.take():
            caller.transport.abort()
            return
        self._callers.add(caller)
        self._strangers[caller] = address
        alike = [each for each, theirs in self._strangers.items() if theirs == address]
        for oldest in {*alike[:-MAX_STRANGERS_AT_AN_ADDRESS], *[*self._strangers][:-MAX_STRANGERS]}:
            self.forget(oldest)
            oldest.transport.abort()

    def forget(self, caller: ServerConnection) -> None:
        self._strangers.pop(caller, None)
        self._callers.discard(caller)

    async def _converse(self, caller: ServerConnection) -> None:
        try:
            await converse(caller, self.passes, lambda: self._strangers.pop(caller, None))
        finally:
            caller.transport.abort()  # a polite close would wait for one who does not read

    def _answer(self, _: ServerConnection, request: Request) -> Response | None:
        """None lets a WebSocket open. Checking Host stops DNS rebinding, and Origin other sites."""
        names = [*self._hosts, *(["localhost"] if "127.0.0.1" in self._hosts else [])]
        known = [format_address((name, self.port)).removesuffix(":80") for name in names]
        given, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
        if len(given) != 1 or (host := given[0].lower()) not in known:
            return _refusal(HTTPStatus.FORBIDDEN, "Open the link exactly as you were given it.")
        if origins != [f"http://{host}"] and (origins or request.path == "/socket"):
            return _refusal(HTTPStatus.FORBIDDEN, "Only the game's own page may connect.")
        if request.path == "/socket":
            return None
        if not (asset := assets().get(request.path.partition("?")[0])):
            return _refusal(HTTPStatus.NOT_FOUND, "There is no such page.")
        kind, body = asset
        wants_body = getattr(request, "method", "GET") != "HEAD"  # older websockets take only GET
        return Response(
            200, "OK", Headers(headers(host, kind, len(body))), body if wants_body else b""
        )


class _Counted(ServerConnection):
    def __init__(self, site: Site, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._site = site
        self._bytes = TokenBucket(BYTES_A_SECOND, BYTE_BURST)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        send_at_once(transport.get_extra_info("socket"))
        self._site.meet(self, (transport.get_extra_info("peername") or ("",))[0])

    def data_received(self, data: bytes) -> None:
        self._bytes.spend(len(data))
        if self._bytes.is_in_debt() or self.transport.get_write_buffer_size() > MAX_UNSENT:
            self.transport.abort()
        else:
            super().data_received(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._site.forget(self)
        super().connection_lost(exc)


def _refusal(status: HTTPStatus, words: str) -> Response:
    fields = headers("none.invalid", "text/plain; charset=utf-8", len(words))
    return Response(status.value, status.phrase, Headers(fields), words.encode())


def _bound(host: str, port: int) -> socket.socket:
    try:
        with ExitStack() as undo:
            listening = undo.enter_context(
                Listening(socket.AF_INET6 if ":" in host else socket.AF_INET)
            )
            allow_quick_rebind(listening)
            listening.bind((host, port))
            listening.listen()
            undo.pop_all()
            return listening
    except OSError as error:
        raise SpiteError(
            f"Cannot listen on {format_address((host, port))}: {error.strerror}. "
            "Close what uses that port, or choose another."
        ) from None
