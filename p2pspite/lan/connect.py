"""The three ways to a LAN table: host it, join it, or go back to it."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from p2pspite.bots.registry import BotEntry
from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.common.text import MAX_TABLE_NAME, clean, listed
from p2pspite.lan.evening import sign_up
from p2pspite.lan.guest_lobby import GuestLobby
from p2pspite.lan.host_lobby import HostLobby
from p2pspite.lan.options import TableOptions
from p2pspite.lan.session import Claim, LanSession
from p2pspite.lan.venue import Venue
from p2pspite.net.addresses import Address, format_address, own_addresses, parse_address
from p2pspite.net.dial import dial
from p2pspite.net.discovery import FoundTable, find_table
from p2pspite.net.link import CodeUnused, WrongCode
from p2pspite.net.listener import PortTaken
from p2pspite.protocol.opening import Opening, Terms, read_name
from p2pspite.session.base import Milestone, Session
from p2pspite.storage.identities import IdentityUnavailable
from p2pspite.storage.journal import Journal, Port, SeatSetup, journal_paths, read_setup
from p2pspite.storage.settings import bot_for

SEARCH_TIME = 15.0


class SeveralTables(SpiteError):
    def __init__(self, tables: list[FoundTable]) -> None:
        lines = [f"  p2pspite join {format_address(t.address)}   {t.info.table}" for t in tables]
        super().__init__("\n".join(["Several tables are open. Join one by its address:", *lines]))
        self.tables = tables


class NeedsCode(WrongCode):
    """`table` is the one that was found, if it was not joined by its address."""

    def __init__(self, why: str, table: FoundTable | None) -> None:
        super().__init__(why)
        self.table = table


class NothingToResume(SpiteError):
    def __init__(self) -> None:
        super().__init__("You have no unfinished game. Run `p2pspite` to start one.")


def host_table(options: TableOptions) -> Session:
    own_addresses(options.interface)  # refuses a wrong one at once
    bots = [options.registry.get(bot_for(name)).name for name in options.bots]
    options.rules.check_seats(options.seats or max(2, 1 + len(bots)))
    if options.seats and options.seats <= len(bots):
        raise UsageError(f"You and your bots take {1 + len(bots)} seats. Raise --seats.")
    name = clean(options.table or "", MAX_TABLE_NAME) or f"{read_name(options.nickname)}'s table"
    terms = Terms(name, options.rules, options.pace, options.patience, options.hints)

    async def arrive(venue: Venue) -> Journal:
        lobby = venue.occasion = HostLobby(venue, terms, bots, options.seats)
        await _listen(venue, options.port)
        return sign_up(venue, await lobby.run())

    return LanSession(options, arrive, Claim.on())


def join_table(target: str | FoundTable | None, options: TableOptions) -> Session:
    own_addresses(options.interface)
    address = parse_address(target) if isinstance(target, str) else None

    async def arrive(venue: Venue) -> Journal:
        lobby = venue.occasion = GuestLobby(venue)
        addresses, fingerprint, table = [address] if address else [], None, None
        if not address:
            table = target if isinstance(target, FoundTable) else await _find(target, options)
            addresses, fingerprint = list(table.addresses), table.fingerprint
        await _listen(venue, options.port)
        try:
            link = await dial(
                venue.mesh.identity,
                addresses,
                fingerprint=fingerprint,
                code=options.code,
                interface=options.interface,
            )
        except CodeUnused:
            raise
        except WrongCode as refusal:
            raise NeedsCode(str(refusal), table) from None
        venue.mesh.adopt(link)
        venue.mesh.learn(link.key, addresses)
        venue.mesh.keep_linked([link.key])
        return sign_up(venue, await lobby.run(link.key))

    return LanSession(options, arrive, Claim.on())


def resume_table(options: TableOptions, hint: Address | None = None) -> Session:
    """The newest unfinished game that nobody is playing. `hint` is where some player is now."""
    own_addresses(options.interface)
    path, setup, claim = _claim_game()
    options = _as_before(options, setup)

    async def arrive(venue: Venue) -> Journal:
        journal = Journal(path)
        venue.occasion = GuestLobby(venue)  # lets nobody in until the game is back
        book = journal.book()
        for member in Opening(setup.opening).members:
            venue.mesh.learn(member.key, [*filter(None, [hint]), *book.get(member.key, [])])
        try:
            await _listen(venue, options.port or journal.port())
        except PortTaken:
            if options.port:
                raise
            await _listen(venue, 0)
        journal.append([Port(venue.mesh.port)])
        return journal

    return LanSession(options, arrive, claim)


def unfinished_games() -> list[str]:
    """A line for each game that can be resumed, newest first."""
    lines = []
    for path in journal_paths():
        with suppress(SpiteError), Claim.on((setup := read_setup(path)).key).held:
            opening = Opening(setup.opening)
            lines.append(f"{opening.terms.table}: {listed([s.name for s in opening.seats])}")
    return lines


def _claim_game() -> tuple[Path, SeatSetup, Claim]:
    refusal: SpiteError | None = None
    for path in journal_paths():
        try:
            setup = read_setup(path)
            return path, setup, Claim.on(setup.key)
        except SpiteError as error:
            refusal = refusal or error
    if isinstance(refusal, IdentityUnavailable):
        raise SpiteError(f"Your unfinished game cannot be resumed here. {refusal}")
    raise refusal or NothingToResume()


def _as_before(options: TableOptions, setup: SeatSetup) -> TableOptions:
    """The choices that the game began with, where the player has not made new ones."""
    interface = options.interface
    if interface is None and setup.interface:
        with suppress(UsageError):  # the machine has moved to another network
            own_addresses(setup.interface)
            interface = setup.interface
    members = Opening(setup.opening).members
    return replace(
        options,
        nickname=next(member.nickname for member in members if member.key == setup.key),
        registry=options.registry.with_fallbacks(map(BotEntry.from_stored, setup.bots)),
        code=setup.code,
        interface=interface,
        announce=options.announce and setup.announce,
    )


async def _listen(venue: Venue, port: int) -> None:
    await venue.open(port)
    venue.session.publish(Milestone({"event": "listening", "port": venue.mesh.port}))


async def _find(name: str | None, options: TableOptions) -> FoundTable:
    tables = await find_table(name, options.interface, SEARCH_TIME)
    if not tables:
        what = f"No table called `{clean(name, MAX_TABLE_NAME)}`" if name else "No open table"
        raise SpiteError(
            f"{what} was found. Its game may have started. If not, join by the address on the "
            "host's screen, or run `p2pspite doctor` to see what is in the way."
        )
    tables = [table for table in tables if table.info.taken < table.info.seats] or tables
    if len(tables) > 1:
        raise SeveralTables(tables)
    return tables[0]
