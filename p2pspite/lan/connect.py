"""The ways to a LAN table: host it, join it, watch it, or go back to it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from p2pspite.common.errors import UsageError
from p2pspite.common.text import MAX_TABLE_NAME, clean
from p2pspite.lan.between.evening import UnfinishedEvening
from p2pspite.lan.find import finding
from p2pspite.lan.find.finding import Arrival, Hosting, Joining, Looking, Rejoining, Returning
from p2pspite.lan.find.unfinished import (
    NothingToResume,
    UnfinishedGame,
    resumable_games,
    unfinished_games,
)
from p2pspite.lan.lifecycle import Lifecycle
from p2pspite.lan.options import TableOptions
from p2pspite.lan.session import LanSession
from p2pspite.lan.visit import Search, visit_table
from p2pspite.net.addresses import Address, format_address, parse_address
from p2pspite.net.discovery import FoundTable
from p2pspite.net.transport import Transport
from p2pspite.protocol.wire.opening import Member, read_name, seats_for
from p2pspite.session.base import Session


def host_table(options: TableOptions) -> Session:
    options.check_autoplay()
    bots = tuple(options.registry.admit(spec) for spec in options.bots)
    own = seats_for([Member(b"", read_name(options.nickname), b"", bots)])
    lineup = options.lineup.fitted_to({seat.name: seat.bot for seat in own})
    expected = [*dict.fromkeys([*(seat.name for seat in own), *dict(lineup.stacks)])]
    here = expected if len(expected) <= (options.seats or 0) else expected[: len(own)]
    lineup.check(options.rules, here, options.seats)
    options = replace(options, lineup=lineup)
    if options.seats and options.seats <= len(bots):
        raise UsageError(f"You and your bots take {1 + len(bots)} seats. Raise --seats.")
    name = clean(options.table or "", MAX_TABLE_NAME) or f"{read_name(options.nickname)}'s table"
    return _session(options, "Opening the table.", _found(Hosting(options.terms(name), bots)))


def join_table(target: str | FoundTable | None, options: TableOptions) -> Session:
    """If that table's game is waiting for this player, it goes back to the game."""
    options.check_autoplay()
    if isinstance(target, FoundTable):
        return _session(options, "Connecting.", _found(Joining(target.addresses, target)))
    if target is not None and (address := parse_address(target)):
        doing = f"Connecting to {clean(format_address(address))}."
        search = partial(finding.find_at_address, address, options.nickname)
    else:
        doing = f"Looking for a table, for up to {finding.SEARCH_TIME:g} seconds."
        search = partial(finding.find_by_name, target, options.nickname, waits=options.waits)
    return _session(options, doing, search)


def watch_table(target: str | FoundTable | None, options: TableOptions) -> Session:
    if isinstance(target, FoundTable):
        return _session(options, "Connecting.", _found(Looking(Joining(target.addresses, target))))
    if target is not None and (address := parse_address(target)):
        return _session(options, "Connecting.", _found(Looking(Joining([address]))))
    doing = f"Looking for a table, for up to {finding.SEARCH_TIME:g} seconds."
    return _session(options, doing, partial(finding.find_to_watch, target))


def resume_table(
    options: TableOptions, hint: Address | None = None, games: Sequence[UnfinishedGame] = ()
) -> Session:
    """One of `games`, or of all that are unfinished. `hint` is where some player is now."""
    if not games:
        free = resumable_games()
        if len({game.opening and game.opening.game_id for game in free}) > 1:
            may_browse = options.announce and any(g.setup and g.setup.announce for g in free)
            search = partial(finding.choose_game, free, hint, may_browse)
            return _session(options, "Looking for the players of your games.", search)
        # Where none can be resumed, taking one up says why.
        if not (games := free or unfinished_games()):
            raise NothingToResume
    return _session(options, "Opening your game.", _found(Rejoining(games, hint)))


def return_to(evening: UnfinishedEvening, options: TableOptions) -> Session:
    return _session(options, "Opening your table.", _found(Returning(evening.id, evening.stored)))


def _session(options: TableOptions, doing: str, search: Search) -> Session:
    life = Lifecycle(options, doing)
    return LanSession(life, partial(visit_table, life, search))


def _found(arrival: Arrival) -> Search:
    async def at_once(_: Transport) -> Arrival:
        return arrival

    return at_once
