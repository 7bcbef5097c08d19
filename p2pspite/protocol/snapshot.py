"""All that the rest of the program may know of a game."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from p2pspite.protocol.opening import Seat, own_seat
from p2pspite.protocol.restarts import stayers
from p2pspite.protocol.statements import Position
from p2pspite.rules import Event, Result, View


class Status(StrEnum):
    CATCHING_UP = "catching up"  # back from a crash, and not yet sure of what it has signed
    PLAYING = "playing"
    HALTED = "halted"  # play cannot go on in this epoch, so it votes
    STOPPED = "stopped"  # it has signed a restart, and waits for the others'
    DEADLOCKED = "deadlocked"  # a proven cheat cannot be voted off, or no new deal is left
    OVER = "over"  # it has countersigned a result; a watcher has seen one
    LEFT = "left"
    REMOVED = "removed"
    WATCHING = "watching"  # it has no seat
    KEY_LOST = "key lost"  # its journal lacks a key that it committed to, so it signs nothing


class Remark(NamedTuple):
    peer: int
    text: str | None  # None for a hold
    position: Position


@dataclass(frozen=True)
class Snapshot:
    status: Status
    position: Position
    seats: tuple[Seat, ...]
    members: tuple[int, ...]
    gone: Mapping[int, str]  # "left" or "removed"
    leaving: frozenset[int]  # members whose leave has not reached the log
    cheats: Mapping[int, str]  # the accusation against each
    # The game, as of the last decision
    views: Mapping[int, View]  # for this peer's seats
    public: View | None  # for a peer that has no seat in play
    history_from: int  # where in the game's history `events` start; lower after a restart
    events: Mapping[int | None, list[Event]]  # new ones, by own seat; a watcher's are under None
    remarks: tuple[Remark, ...]  # new ones
    # The next entry
    window: tuple[int, ...]  # the seats with a say; empty unless a move is due
    answered: int  # how many of them have passed
    window_ready: bool
    holds_left: int
    shuffles_left: int
    # Drop-outs
    allows_votes: bool
    lost: frozenset[int]  # members to whom there is no way, even through another peer
    awaited: frozenset[int]  # who can be voted against
    despaired_of: frozenset[int]
    is_overdue: bool  # whether the others can vote against this peer
    votes: Mapping[int, tuple[int, ...]]  # each open one, by voter
    # The end
    result: Result | None
    points: int  # the winner's
    is_confirmed: bool
    is_settled: bool  # no more countersignatures are needed, or none can come
    keys_from: frozenset[int]

    def can_go_on_without(self, peers: Iterable[int]) -> bool:
        out = {*peers, *self.cheats}
        return self.allows_votes and bool(stayers(self.members, out, self.leaving))

    def own_seat(self, peer: int) -> int:
        return own_seat(self.seats, peer)
