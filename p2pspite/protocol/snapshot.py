"""All that the rest of the program may know of a game."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Annotated, NamedTuple

from msgspec import Meta

from p2pspite.protocol.log.restarts import stayers
from p2pspite.protocol.wire.opening import Seat, own_seat
from p2pspite.protocol.wire.payloads import Peers
from p2pspite.protocol.wire.statements import Position
from p2pspite.rules import Event, Result, View
from p2pspite.rules.ruleset import MAX_SEATS


class Status(StrEnum):
    """Where a node stands in its game, which says what it may sign."""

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


class Holdup(NamedTuple):
    """A player's word to its watchers, who have no links to judge by and are sent no votes."""

    lost: Peers = ()
    awaited: Peers = ()  # with that player, if it is overdue
    slow_to_vote: Peers = ()
    votes: Annotated[tuple[tuple[int, Peers], ...], Meta(max_length=MAX_SEATS)] = ()


@dataclass(frozen=True)
class Snapshot:
    """A game at one moment, as one peer knows it."""

    me: int | None
    status: Status
    position: Position
    seats: tuple[Seat, ...]
    members: tuple[int, ...]
    gone: Mapping[int, str]  # "left" or "removed"
    leaving: frozenset[int]  # members who owe nothing more, as their leave will take them out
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
    slow_to_vote: frozenset[int]  # who are here, and owe only a vote that is overdue
    uncounted: frozenset[int]  # members who have signed any leave: a new deal would drop them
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
        return bool(self.voters_against(peers))

    def voters_against(self, peers: Iterable[int]) -> tuple[int, ...]:
        """Who must all vote, to go on without those. Empty if they would be too few."""
        out = {*peers, *self.cheats}
        return stayers(self.members, out, self.uncounted) if self.allows_votes else ()

    @property
    def holdup(self) -> Holdup:
        awaited = [
            p for p in self.members if p in self.awaited or (self.is_overdue and p == self.me)
        ]
        return Holdup(
            tuple(sorted(self.lost)),
            tuple(awaited),
            tuple(sorted(self.slow_to_vote)),
            tuple(sorted(self.votes.items())),
        )

    def told_of(self, holdup: Holdup) -> "Snapshot":
        """A watcher's snapshot, with a player's word in place of what it cannot know."""
        members = frozenset(self.members)
        return replace(
            self,
            lost=members.intersection(holdup.lost),
            awaited=members.intersection(holdup.awaited),
            slow_to_vote=members.intersection(holdup.slow_to_vote),
            votes={voter: wish for voter, wish in holdup.votes if voter in members},
        )

    def own_seat(self, peer: int) -> int:
        return own_seat(self.seats, peer)
