"""Finding a tournament: on the LAN, at an address, or unfinished in the data folder."""

import asyncio
import random
import time
from collections.abc import Sequence
from typing import NamedTuple

from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.common.packing import Malformed, kind_of
from p2pspite.common.shapes import decode
from p2pspite.common.text import MAX_TABLE_NAME, clean
from p2pspite.crypto.identity import Identity, fingerprint
from p2pspite.lan.find.finding import (
    BY_ADDRESS,
    SEARCH_TIME,
    Joining,
    SeveralTables,
    is_called,
    open_tables,
)
from p2pspite.lan.lobby.joiner import knock
from p2pspite.net.addresses import Address, parse_address
from p2pspite.net.dial import CONNECT_TIME
from p2pspite.net.discovery import FoundTable
from p2pspite.net.link import LinkError, Role, Unreachable, WrongCode
from p2pspite.net.mesh import Mesh
from p2pspite.net.table_info import Listed
from p2pspite.net.transport import Transport
from p2pspite.tournament.links.messages import Have, LogPart
from p2pspite.tournament.log.entries import NO_PARENT, SignedEntry
from p2pspite.tournament.log.folder import LOG_NAME, stored_tournaments
from p2pspite.tournament.log.signed_log import TournamentLog
from p2pspite.tournament.resumable import resumable_tournaments

_RETRIES = 5
_MEANT_FOR = 12 * 3600  # an older one that cannot be found is left to `resume`
_WITH_ONE_UNFINISHED = 3.0  # its games need no organiser, so the search is short


class FoundTournament(NamedTuple):
    charter: SignedEntry
    addresses: Sequence[Address] = ()


async def find_tournament(
    target: str | FoundTable | None, code: str | None, command: str, transport: Transport
) -> FoundTournament:
    if isinstance(target, FoundTable):
        return await _ask(Joining(target.addresses, target), code, transport)
    address = parse_address(target) if target else None
    own = [
        log
        for folder, log in stored_tournaments()
        if not log.is_over and (address or is_called(log.title, target))
        if time.time() - (folder / LOG_NAME).stat().st_mtime < _MEANT_FOR
    ]
    if address:
        try:
            return await _ask(Joining([address]), code, transport)
        except Unreachable:
            if not own:
                raise
            return FoundTournament(own[0].entries[0], [address])
    await transport.browse(True, (Listed.TOURNAMENT,))
    found = await open_tables(target, transport, _WITH_ONE_UNFINISHED if own else SEARCH_TIME)
    organisers = {fingerprint(log.charter.organiser) for log in own}
    if len(found := [each for each in found if each.fingerprint in organisers] or found) > 1:
        raise SeveralTables(found, f"tournament {command}")
    if found:
        return await _ask(Joining(found[0].addresses, found[0]), code, transport)
    if own:
        return FoundTournament(own[0].entries[0])
    called = f" called `{clean(target, MAX_TABLE_NAME)}`" if target else ""
    older = [each for each in resumable_tournaments() if is_called(each.title, target)]
    advice = "".join(f" For {t.title}, run `p2pspite resume --game {t.id}`." for t in older[:1])
    raise NoTournament(f"No tournament{called} was found. {BY_ADDRESS}{advice}")


class NoTournament(SpiteError):
    pass


class _CharterCall:
    """A link that lasts only until the log's first entry has come."""

    def __init__(self, identity: Identity, transport: Transport) -> None:
        self.mesh = Mesh(identity, transport, self, Role.ENTRANT)
        self.answer = asyncio.Future[bytes]()

    def link_changed(self, key: bytes, up: bool) -> None:
        if up:
            self.mesh.send(key, Have(0, NO_PARENT, False, ()))
        elif not self.answer.done():
            self.answer.set_exception(LinkError("The organiser hung up. Try again."))

    async def receive(self, key: bytes, data: bytes) -> None:
        if kind_of(data) == "entries" and not self.answer.done():
            self.answer.set_result(data)


async def _ask(joining: Joining, code: str | None, transport: Transport) -> FoundTournament:
    """When a whole room calls at once, the organiser hangs up on some."""
    until = clock.now() + CONNECT_TIME
    for _ in range(_RETRIES):
        try:
            return await _ask_once(joining, code, transport)
        except LinkError as failure:
            if isinstance(failure, WrongCode) or clock.now() > until:
                raise
        await asyncio.sleep(random.uniform(0.2, 1.0))
    return await _ask_once(joining, code, transport)


async def _ask_once(joining: Joining, code: str | None, transport: Transport) -> FoundTournament:
    call = _CharterCall(stranger := Identity(), transport)
    link = await knock(stranger, joining, code, transport, Role.ENTRANT)
    call.mesh.port = 1  # it listens nowhere
    call.mesh.adopt(link)
    try:
        async with asyncio.timeout(SEARCH_TIME):
            charter = decode(await call.answer, LogPart).entries[0]
        if TournamentLog(charter).charter.organiser != link.key:
            raise Malformed("another organiser's tournament")
    except TimeoutError:
        raise SpiteError("The organiser answered, and then said nothing. Try again.") from None
    except Malformed as fault:
        raise SpiteError(f"The organiser sent {fault}. You have not entered.") from None
    finally:
        call.answer.cancel()
        await call.mesh.close()
    return FoundTournament(charter, joining.addresses)
