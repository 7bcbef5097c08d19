"""One WebSocket: a handshake comes first, and then pages go out and the person's acts come in."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import msgspec
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.common.tasks import first_of
from p2pspite.storage.fault_log import log_fault
from p2pspite.web.channel import Channel, Forged
from p2pspite.web.passes import Entry, Passes
from p2pspite.web.visitor import Farewell, Tab, Visitor

MAX_MESSAGE = 2048 + 16  # bytes, with its tag
HELLO_SECONDS = 5.0
BEAT = 0.5  # the page answers each, so both ends soon know of a dead link
ASLEEP_AFTER = 6  # beats
UNKNOWN = 4001  # a socket's last code, if its secret is. All else is said under the cipher.
_SETTLE_SECONDS = 0.03  # a move goes through several states at once, and only the last is drawn
_SEND_SECONDS = 10.0
_CLOSE_SECONDS = 2.0


class _Act(msgspec.Struct, forbid_unknown_fields=True):
    """With no `do`, it only answers a beat."""

    do: str = ""
    value: str = ""
    id: str = ""  # an act is sent again on a new link until it is known to be done
    moment: str | None = None  # then it says which position it was meant for


async def converse(
    socket: ServerConnection, passes: Passes, on_admission: Callable[[], object]
) -> None:
    with suppress(ConnectionClosed, TimeoutError, Forged):
        async with asyncio.timeout(HELLO_SECONDS):
            channel = await Channel.accept(socket, passes)
        farewell = channel and await _hear_out(channel, passes, on_admission)
        async with asyncio.timeout(_CLOSE_SECONDS):
            if channel and farewell:
                await channel.send({"farewell": farewell.words, "isFinal": farewell.is_final})
            await socket.close(1000 if farewell else UNKNOWN)


async def _hear_out(
    channel: Channel, passes: Passes, on_admission: Callable[[], object]
) -> Farewell | None:
    """None if its secret has been withdrawn during the handshake."""
    try:
        if not (entry := passes.admit(channel.key)):
            return None
        on_admission()
        return await _serve(channel, entry)
    except SpiteError as refusal:
        return Farewell(str(refusal))
    except (msgspec.MsgspecError, UnicodeError):
        return Farewell("The page sent something unreadable. Reload it.")
    except (ConnectionClosed, TimeoutError, Forged):
        raise
    except Exception:
        log_fault("A page failed")
        return Farewell("p2pspite met a fault of its own: see logs/network.log. Reload the page.")


async def _serve(channel: Channel, entry: Entry) -> Farewell:
    visitor = entry.visitor
    with visitor.tab() as tab:  # before any wait, so that revoking the secret finds it
        async with asyncio.timeout(_SEND_SECONDS):
            await channel.send({"secret": entry.secret})
        await first_of(
            _send_pages(channel, visitor, tab),
            _take_acts(channel, visitor, tab),
            tab.is_sent_away.wait(),
        )
    return tab.farewell or Farewell("", is_final=False)


async def _send_pages(channel: Channel, visitor: Visitor, tab: Tab) -> None:
    """Only the latest is ever sent, so a slow reader makes nothing pile up."""
    sent = b""
    while True:
        await asyncio.sleep(tab.acted_at + _SETTLE_SECONDS - clock.now())
        if tab.is_stale and visitor.stack and not tab.farewell:  # or the last page stays up
            tab.is_stale = False
            if sent != (sent := msgspec.json.encode({"page": visitor.render()})):
                await channel.send(msgspec.Raw(sent))
        await tab.wakeup.wait()


async def _take_acts(channel: Channel, visitor: Visitor, tab: Tab) -> None:
    """Silence is counted in beats, so a pause of this program is not held against the page."""
    unanswered = 0

    async def beat() -> None:
        nonlocal unanswered
        while (unanswered := unanswered + 1) <= ASLEEP_AFTER:
            async with asyncio.timeout(_SEND_SECONDS):
                await channel.send({})
            await asyncio.sleep(BEAT)
        raise TimeoutError

    async def listen() -> None:
        nonlocal unanswered
        while True:
            act, unanswered = msgspec.json.decode(await channel.receive(), type=_Act), 0
            await visitor.slow_down()
            if act.do and not tab.farewell:
                tab.acted_at = clock.now()
                visitor.act(act.do, act.value, act.id, act.moment)
                await channel.send({"done": act.id})

    await first_of(beat(), listen())
