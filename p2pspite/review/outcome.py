"""What all the records of one game come to together, in whatever order they are given."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from p2pspite.protocol.records.summary import GameSummary, SeatSummary
from p2pspite.rules.result import in_order


class Settled(NamedTuple):
    record: GameSummary  # the one that stands
    seats: Sequence[SeatSummary]
    is_over: bool  # if not, it counts only for those who are out
    winner: int | None  # a seat
    out: Collection[int] = ()  # peers who have lost, whatever the others go on to do
    partner: int | None = None  # who has won too

    @property
    def winners(self) -> tuple[int, ...]:
        return in_order(self.winner, self.partner)


def outcome_of(records: Sequence[GameSummary], convicted: set[int], own: set[bytes]) -> Settled:
    """`convicted` has the peers whom only a comparison convicts, and `own` this folder's keys."""
    first = records[0]
    if len(records) == 1 and first.winner is not None and not first.cheats:
        return Settled(first, first.seats, True, first.winner, partner=first.partner)
    cheats = convicted.union(*(record.cheats for record in records))
    honest = {seat.peer for seat in first.seats} - cheats

    def winners_in(record: GameSummary) -> list[int]:
        named = (each for each in (record.winner, record.partner) if each is not None)
        return [seat for seat in named if record.seats[seat].peer in honest]

    def weight(record: GameSummary) -> tuple[bool, ...]:
        """A cheat's word is worth nothing. Where cheats make two stories, a player knows hers."""
        vouching = honest.intersection(record.countersigners)
        return (
            bool(honest.difference(record.removed)),
            record.is_finished,
            bool(vouching),
            bool(cheats) and any(s.key in own and s.peer in vouching for s in record.seats),
            bool(winners_in(record)),
            record.is_confirmed,
        )

    def rank(record: GameSummary) -> tuple[object, ...]:
        return weight(record), record.height, record.end, record.winner or 0

    best = max(records, key=rank)
    seats = [
        seat._replace(
            has_signed=any(record.seats[n].has_signed for record in records),
            stand_in=None if seat.peer in cheats else _stand_in(records, best, n),
        )
        for n, seat in enumerate(best.seats)
    ]
    is_vouched = weight(best)[0]
    out = cheats.union(best.removed if is_vouched else (), *(each.leavers for each in records))
    winners = {record.winner for record in records if weight(record) == weight(best)}
    if best.is_finished and is_vouched and len(winners) == 1:
        if best.winner is None and not cheats:
            return Settled(best, seats, True, None, out)
        if won := winners_in(best):
            return Settled(best, seats, True, won[0], (), *won[1:])
    # One who leaves a table at which all the others cheated has still won.
    for losers in (cheats, out):
        left = [n for n, seat in enumerate(seats) if seat.peer not in losers]
        if left and best.team_of(left[0]).issuperset(left):
            return Settled(best, seats, True, left[0], (), *left[1:])
    return Settled(best, seats, best.is_finished or not left, None, out)


def _stand_in(records: Sequence[GameSummary], best: GameSummary, seat: int) -> str | None:
    """Only copies with that player's closing can say, and they must agree."""
    peer = best.seats[seat].peer
    said = {
        each.seats[seat].stand_in
        for each in records
        if each.end == best.end and (each.is_local or peer in (*each.countersigners, *each.leavers))
    }
    return said.pop() if len(said) == 1 else None
