"""What one checked record shows of a tournament's table."""

from typing import NamedTuple

from p2pspite.common.shapes import encode
from p2pspite.crypto.group import digest
from p2pspite.protocol.log.restarts import Restart
from p2pspite.protocol.records.audit import Audit
from p2pspite.protocol.wire.opening import Opening
from p2pspite.protocol.wire.statements import CLOSINGS
from p2pspite.tournament.log.entries import Fixture, RecordClaim
from p2pspite.tournament.log.signed_log import TournamentLog

# In games of earlier versions the players themselves decided whom to go on without.
_FIRST_WITH_RULED_VOTES = 3


class TableResult(NamedTuple):
    winner: int | None
    points: int
    is_ruling: bool = False


class RecordFinding(NamedTuple):
    """What one checked record shows of its table. Players go by their numbers as entrants."""

    claim: RecordClaim
    game: bytes
    players: tuple[int, ...]  # by peer
    cheats: frozenset[int]
    votes: frozenset[tuple[int, int]]  # who signed a new deal, and whom it left out
    result: TableResult | None
    countersigners: frozenset[int]
    leavers: frozenset[int]
    is_signed_by_all: bool
    is_confirmed: bool
    is_unanimous: bool  # all who played to the end, its winner aside, have countersigned it


def fixture_of(opening: Opening, log: TournamentLog) -> Fixture | None:
    """The table that this game was dealt for, if any. It takes no checking of the record."""
    players = set(log.players_in(opening))
    for fixture in log.fixtures():
        if fixture.round == opening.terms.round and players & set(log.seating(fixture)):
            if fixture in log.deals or not log.began_as_version_1:
                return fixture if opening.game_id in log.games_at(fixture) else None
            has_all = set(log.expected_at(fixture)) <= players <= {*log.seating(fixture)}
            return fixture if has_all and opening.terms == log.terms_of(fixture) else None
    return None


def finding_in(found: Audit, log: TournamentLog) -> RecordFinding | None:
    opening, head, table = found.opening, found.ledger.head, found.ledger.table
    if (fixture := fixture_of(opening, log)) is None:
        return None
    players, result = tuple(log.players_in(opening)), None
    if found.is_finished and table.result:
        seat = table.result.winner
        result = TableResult(
            None if seat is None else players[table.seats[seat].peer], table.points
        )
    # A record that is cut off may lack the proof on which an honest new deal stood.
    restarts = (
        Restart.read(opening, statement)
        for each in head.since(0)
        if each.is_restart and found.is_whole and opening.version >= _FIRST_WITH_RULED_VOTES
        for statement in each.entry
    )
    votes = frozenset((players[r.author], players[peer]) for r in restarts for peer in r.plan.out)
    cheats = frozenset(players[peer] for peer in found.cheats)
    is_signed_by_all = len(found.signers) == len(players)
    signers, leavers = (
        frozenset(players[p] for p in s) for s in (found.countersigners, found.leavers)
    )
    silent = {players[peer] for peer in head.members} - signers - leavers
    is_unanimous = result is not None and silent <= {result.winner}
    grades = is_signed_by_all, found.is_confirmed, is_unanimous
    # Two copies of one log can differ in their closings, and so in whom they help to convict.
    closed = sorted(each.id for each in found.closings if each.kind in CLOSINGS)
    mark = digest(
        "claim", encode([head.hash, sorted(cheats), sorted(votes), result, grades, closed])
    )
    shown = players, cheats, votes, result, signers, leavers
    return RecordFinding(RecordClaim(fixture, mark), opening.game_id, *shown, *grades)
