"""A player's time at a LAN table: a lobby, a game, and round again for each rematch."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from p2pspite.lan.guest_lobby import GuestLobby, HostGone
from p2pspite.lan.host_lobby import HostLobby, send_start
from p2pspite.lan.lan_game import LanGame
from p2pspite.lan.seating import shown
from p2pspite.lan.venue import Venue
from p2pspite.net.table_code import plain_code
from p2pspite.protocol.opening import Opening
from p2pspite.rules import Reason
from p2pspite.session.base import Milestone, Stage
from p2pspite.storage.journal import Journal, SeatSetup

Arrival = Callable[[Venue], Awaitable[Journal]]


async def spend_evening(venue: Venue, arrive: Arrival, again: asyncio.Event) -> None:
    """`again` is set when the player asks for a rematch."""
    journal = await arrive(venue)
    while True:
        match = venue.occasion = LanGame(venue, journal)
        try:
            _open(venue, match)
            await first_of(_play(venue, match, again), match.run())
        finally:
            match.close()
        if not again.is_set():
            return
        again.clear()
        journal = sign_up(venue, await _reconvene(venue, match))


def sign_up(venue: Venue, opening: Opening) -> Journal:
    """Start the journal, which must exist before anything is signed."""
    options = venue.options
    own = next(member for member in opening.members if member.key == venue.key)
    names = dict.fromkeys(filter(None, (*own.bots, venue.session.state.autoplay)))
    setup = SeatSetup(
        opening=opening.data,
        key=venue.key,
        started=int(time.time()),
        port=venue.mesh.port,
        interface=options.interface,
        announce=venue.may_announce,
        code=(plain_code(options.code) or b"").decode() or None,
        bots=[options.registry.get(name).stored() for name in names],
    )
    book = {member.key: venue.mesh.book.get(member.key, []) for member in opening.members}
    return Journal.create(setup, book)


async def first_of(*jobs: Awaitable[object]) -> None:
    """Run until one ends, then stop the rest and let them tidy up."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        outcomes = await asyncio.gather(*tasks, return_exceptions=True)
    for outcome in outcomes:
        if isinstance(outcome, Exception):
            raise outcome


def _open(venue: Venue, match: LanGame) -> None:
    opening = match.opening
    if venue.session.state.hosting:
        for key in match.keys:
            send_start(venue, opening, key)
    venue.session.publish(
        Milestone({"event": "full"}),
        stage=Stage.DEALING,
        hosting=False,
        waiting_for=(),
        deals_soon=False,
        allows_votes=opening.version > 1,
        join_command=f"p2pspite resume {venue.address_to_type()}",
        seats=venue.seats(opening.members, opening.seats),
        **shown(opening.terms),
    )


async def _play(venue: Venue, match: LanGame, again: asyncio.Event) -> None:
    await venue.stop_listing()
    await asyncio.to_thread(venue.remember, match.opening.members)
    ending = await match.ended()
    try:
        ending = replace(ending, record=await match.save_record())
    finally:
        if match.now and ending.winner is not None:
            peer, name, _ = match.now.seats[ending.winner]
            venue.wins[match.keys[peer], name] += 1
        venue.session.publish(
            stage=Stage.OVER,
            ending=ending,
            awaited=(),
            votes=(),
            overdue=False,
            window_closes=None,
            progress=None,
        )
        match.show()
    await match.linger()
    await match.save_record()
    if ending.reason != Reason.ABANDONED:
        await match.discard_journal()
    if not venue.options.unattended and ending.reason != Reason.LEFT:
        await again.wait()
        await match.rematch.ask()


async def _reconvene(venue: Venue, last: LanGame) -> Opening:
    for key, name in last.rematch.conveners().items():
        if key in venue.mesh.linked:
            guest = venue.occasion = GuestLobby(venue, last.opening)
            venue.session.publish(waiting_for=(name,))
            with suppress(HostGone):
                return await guest.run(key)
    bots = last.opening.members[last.me].bots
    host = venue.occasion = HostLobby(venue, last.opening.terms, bots, capacity=None)
    host.deal_when_back(last.rematch.others_here(), last.opening)
    return await host.run()
