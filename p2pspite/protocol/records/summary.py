"""What a checked record comes to, in a few hundred bytes."""

from typing import NamedTuple

from p2pspite.common.shapes import Shape
from p2pspite.protocol.log.acting import Act
from p2pspite.protocol.records.audit import Audit
from p2pspite.protocol.records.record import parts_of, written
from p2pspite.protocol.replica.replica import Replica
from p2pspite.protocol.wire.statements import Statement


class SeatSummary(NamedTuple):
    key: bytes  # a bot has its owner's; on one machine nobody has any
    name: str  # as its peer gave it, with no number added
    bot: str | None
    has_signed: bool
    is_lent: bool = False  # then it has its lender's key
    peer: int = 0
    stand_in: str | None = None  # the bot that mostly played it for a person


class GameSummary(Shape, frozen=True, gc=False):
    """What one record comes to: all that statistics need of it."""

    game: bytes
    seats: tuple[SeatSummary, ...]  # in joining order, which every record of a game shares
    rules: str
    is_finished: bool
    winner: int | None = None
    is_local: bool = False  # then each seat is a peer, and nobody has signed anything
    end: bytes = b""  # the hash of its log
    height: int = 0
    is_confirmed: bool = False
    culprit: int | None = None  # the seat whose cheating stopped it
    is_whole: bool = True
    # The rest are peers.
    countersigners: tuple[int, ...] = ()
    cheats: tuple[int, ...] = ()
    leavers: tuple[int, ...] = ()
    removed: tuple[int, ...] = ()
    sealed_by: int | None = None
    owing: int | None = None  # who plainly owed the next move, as the sealer saw it
    # These are seats again.
    partner: int | None = None  # who has won with `winner`
    partners: tuple[int, ...] = ()  # each one's, if the game has them
    is_rated: bool = True  # not with stacks of the players' own sizes

    def team_of(self, seat: int) -> set[int]:
        return {seat, self.partners[seat]} if self.partners else {seat}


def record_of(replica: Replica, seal: Statement | None) -> tuple[bytes, GameSummary | None]:
    """A peer's record, and what it comes to where that is known without checking it again."""
    parts = parts_of(replica, seal)
    found = Audit.of_own(replica.ledger, parts)
    return written(parts, replica.opening.version), summarize(found) if found else None


def summarize(found: Audit) -> GameSummary:
    opening, table = found.opening, found.ledger.table
    result = table.result if found.is_finished else None
    signers, winner = found.countersigners, result.winner if result else None
    stand_ins = {table.seats[seat]: bot for seat, bot in found.stand_ins.items()}
    joined = [opening.seats.index(seat) for seat in table.seats]
    return GameSummary(
        opening.game_id,
        tuple(
            SeatSummary(
                opening.members[seat.peer].key,
                seat.bot or seat.guest or opening.members[seat.peer].nickname,
                seat.bot,
                seat.peer in found.signers,
                bool(seat.guest),
                seat.peer,
                stand_ins.get(seat),
            )
            for seat in opening.seats
        ),
        opening.terms.rules.name,
        is_finished=result is not None,
        winner=None if winner is None else joined[winner],
        end=found.ledger.position.parent,
        height=found.ledger.head.height,
        is_confirmed=found.is_confirmed,
        culprit=joined[table.own_seat(found.fatal.culprit)] if found.fatal else None,
        is_whole=found.is_whole,
        countersigners=tuple(sorted(signers)),
        cheats=tuple(sorted(found.cheats)),
        leavers=tuple(sorted(found.leavers)),
        removed=tuple(sorted(peer for peer, why in table.gone.items() if why == "removed")),
        sealed_by=found.sealed_by,
        owing=_owing(found),
        partner=joined[result.partner] if result and result.partner is not None else None,
        partners=tuple(joined[table.game.partner_of(joined.index(n))] for n in sorted(joined))
        if opening.terms.rules.partners and table.is_seated
        else (),
        is_rated=not opening.stacks_at(opening.seats),
    )


def _owing(found: Audit) -> int | None:
    """A record has no part of an entry. So on the sealer's own turn a pass may be what is due."""
    if not (step := found.ledger.step) or found.fatal:
        return None
    peers = [slot.peer for slot in step.slots]
    if len(set(peers)) == 1 or (isinstance(step, Act) and peers[-1] != found.sealed_by):
        return peers[-1]
    others = set(peers) - {found.sealed_by}
    return others.pop() if len(others) == 1 and not isinstance(step, Act) else None
