"""Before a table: looking for one that is open, or for a game of this player's own."""

import asyncio
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from p2pspite.common import clock
from p2pspite.common.errors import SpiteError
from p2pspite.common.tasks import first_of
from p2pspite.common.text import MAX_TABLE_NAME, clean, folded
from p2pspite.lan.activity import Activity
from p2pspite.lan.find.unfinished import UnfinishedGame, resumable_games
from p2pspite.lan.viewer import Viewer
from p2pspite.net.addresses import Address, format_address
from p2pspite.net.dial import ask
from p2pspite.net.discovery import FoundTable
from p2pspite.net.handshake import ask_if_playing
from p2pspite.net.table_info import Listed
from p2pspite.net.transport import Transport
from p2pspite.protocol.wire.opening import Terms
from p2pspite.session.states import Stage, State
from p2pspite.storage.evenings import Evening
from p2pspite.storage.journal import read_book

SEARCH_TIME = 15.0
CHOOSING_TIME = 8.0  # for the players of any of several unfinished games to turn up
MAX_GAMES_SOUGHT = 8
TABLES = (Listed.OPEN, Listed.PLAYING)
BY_ADDRESS = (
    "Give the address on the host's screen, or run `p2pspite doctor` to see what is in the way."
)

_LOOK_EVERY = 0.05
# An mDNS responder that has just spoken holds its next answer back for up to 1.2 seconds.
_ALL_HAVE_ANSWERED = 1.4
_STRAGGLERS = 0.3
_ASK_EVERY = 0.5
_ANSWER_TIME = 2.0


class Hosting(NamedTuple):
    terms: Terms
    bots: tuple[str, ...]


class Joining(NamedTuple):
    addresses: Sequence[Address]
    table: FoundTable | None = None


class Rejoining(NamedTuple):
    games: Sequence[UnfinishedGame]  # the first that no other program is playing
    hint: Address | None = None  # where some player is now


class Looking(NamedTuple):
    """To watch."""

    table: Joining


class Returning(NamedTuple):
    """To a table that was left between two games."""

    id: str
    stored: Evening


Arrival = Hosting | Joining | Rejoining | Looking | Returning


class SeveralTables(SpiteError):
    def __init__(self, tables: list[FoundTable], command: str = "join") -> None:
        lines = [
            f"  p2pspite {command} {format_address(t.address)}   {t.info.table}" for t in tables
        ]
        are_open = all(table.info.kind is Listed.OPEN for table in tables)
        first = "Several tables are open. Join" if are_open else "Several were found. Choose"
        super().__init__("\n".join([f"{first} one by its address:", *lines]))
        self.tables = tables


class Finding(Activity):
    """The activity before there is a table. It has no port, so nobody can call it."""

    def __init__(self, doing: str) -> None:
        self._doing = doing

    @property
    def stage(self) -> Stage:
        return Stage.FINDING

    def state(self, viewer: Viewer) -> State:
        return viewer.finding(self._doing)


async def find_at_address(address: Address, nickname: str, transport: Transport) -> Arrival:
    games = _own_games(nickname)
    answers = await asyncio.gather(*(_is_played_at(game, [address], transport) for game in games))
    played = [game for game, is_played in zip(games, answers, strict=True) if is_played]
    return Rejoining(played, address) if played else Joining([address])


async def find_by_name(
    name: str | None, nickname: str, transport: Transport, *, waits: bool = False
) -> Arrival:
    """A game that is waiting for this player comes before any open table."""
    games = [game for game in _own_games(nickname) if is_called(game.table, name)]
    await transport.browse(True, TABLES if waits else (Listed.OPEN,))
    looking = _one_table(name, transport, has_own_game=bool(games), waits=waits)
    return await first_of(_wait_for_players(games, None, transport), looking)


async def find_to_watch(name: str | None, transport: Transport) -> Arrival:
    await transport.browse(True, TABLES)
    tables = await open_tables(name, transport, SEARCH_TIME)
    if not (tables := [table for table in tables if table.info.kind is Listed.PLAYING] or tables):
        what = f"No table called `{clean(name, MAX_TABLE_NAME)}`" if name else "No table"
        raise SpiteError(f"{what} was found. {BY_ADDRESS}")
    if len(tables) > 1:
        raise SeveralTables(tables, "watch")
    return Looking(Joining(tables[0].addresses, tables[0]))


async def choose_game(
    games: Sequence[UnfinishedGame], hint: Address | None, may_browse: bool, transport: Transport
) -> Arrival:
    """The one whose players can be found, or else the newest."""
    await transport.browse(may_browse)
    with suppress(TimeoutError):
        async with asyncio.timeout(CHOOSING_TIME):
            return await _wait_for_players(games[:MAX_GAMES_SOUGHT], hint, transport)
    return Rejoining(games, hint)


async def open_tables(name: str | None, transport: Transport, wait: float) -> list[FoundTable]:
    """Every table called `name`, or every table. Soon after the first is found it stops waiting.

    A problem does not cut the search short, since Wi-Fi may be about to connect.
    """

    def matches() -> list[FoundTable]:
        return [table for table in transport.tables() if is_called(table.info.table, name)]

    started = clock.now()
    while clock.now() < started + wait:
        if matches():
            await asyncio.sleep(max(_STRAGGLERS, started + _ALL_HAVE_ANSWERED - clock.now()))
            if found := matches():  # a new address of its own starts the browser afresh
                return found
        await asyncio.sleep(_LOOK_EVERY)
    if transport.search_problem and not matches():
        raise SpiteError(transport.search_problem)
    return matches()


async def _one_table(
    name: str | None, transport: Transport, *, has_own_game: bool, waits: bool
) -> Arrival:
    tables = await open_tables(name, transport, SEARCH_TIME)
    if not tables:
        what = f"No table called `{clean(name, MAX_TABLE_NAME)}`" if name else "No open table"
        wait = (
            "" if waits else "If its game has started, `p2pspite join --wait` waits for the next. "
        )
        own = " For your unfinished game, run `p2pspite resume`." if has_own_game else ""
        raise SpiteError(f"{what} was found. {wait}{BY_ADDRESS}{own}")
    free = [t for t in tables if t.info.kind is Listed.OPEN and t.info.taken < t.info.seats]
    if len(tables := free or tables) > 1:
        raise SeveralTables(tables, "join --wait" if waits else "join")
    return Joining(tables[0].addresses, tables[0])


def is_called(table: str, name: str | None) -> bool:
    return name is None or folded(table, MAX_TABLE_NAME) == folded(name, MAX_TABLE_NAME)


def _own_games(nickname: str) -> list[UnfinishedGame]:
    """Where players share an account, the seats that have this nickname come first."""

    def is_anothers(game: UnfinishedGame) -> bool:
        members = game.opening.members if game.opening else ()
        own = (each for each in members if game.setup and each.key == game.setup.key)
        return all(each.nickname != nickname for each in own)

    return sorted(resumable_games()[:MAX_GAMES_SOUGHT], key=is_anothers)


async def _wait_for_players(
    games: Sequence[UnfinishedGame], hint: Address | None, transport: Transport
) -> Arrival:
    """Until somebody says that they are in one of these games."""

    async def watch(game: UnfinishedGame, key: bytes, known: Sequence[Address]) -> Arrival:
        while True:
            addresses = [*filter(None, [hint]), *transport.addresses_of(key), *known]
            if addresses and await _is_played_at(game, addresses, transport, key):
                same = [each for each in games if _game_id(each) == _game_id(game)]
                return Rejoining(same, hint)
            await asyncio.sleep(_ASK_EVERY)

    watchers: list[Awaitable[Arrival]] = [asyncio.get_running_loop().create_future()]
    for game in games:
        with suppress(SpiteError):
            book = read_book(game.path)
            watchers += [watch(game, key, book.get(key, [])) for key in _other_keys(game)]
    return await first_of(*watchers)


async def _is_played_at(
    game: UnfinishedGame,
    addresses: Sequence[Address],
    transport: Transport,
    key: bytes | None = None,
) -> bool:
    keys = [key] if key else _other_keys(game)
    with suppress(SpiteError):
        question = partial(ask_if_playing, _game_id(game))
        return await ask(question, addresses, keys.__contains__, transport.connect, _ANSWER_TIME)
    return False


def _game_id(game: UnfinishedGame) -> bytes:
    return game.opening.game_id if game.opening else b""


def _other_keys(game: UnfinishedGame) -> list[bytes]:
    keys = [member.key for member in game.opening.members] if game.opening else []
    return [key for key in keys if game.setup and key != game.setup.key]
