"""Where every card is. Piles are tuples, so a copy of the state shares them."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from itertools import chain
from typing import Any, Final, Self, TypeVar

from p2pspite.rules.batches import Backlog, Batch, after_backlog
from p2pspite.rules.cards import BY_FACE, FACE, FACE_COUNT, SEEN, SERIAL_SHIFT, Pile
from p2pspite.rules.events import Note
from p2pspite.rules.lookup import BIT
from p2pspite.rules.moves import Moves
from p2pspite.rules.native import mypyc_attr
from p2pspite.rules.result import Reason, Result
from p2pspite.rules.ruleset import MAX_SEATS, Rules

_Twin = TypeVar("_Twin", bound="State")

SEAT_BITS: Final = 3
# By the number of seats, and then by seat.
IN_TURN_AFTER: Final[list[list[tuple[int, ...]]]] = [
    [(*range(seat + 1, seats), *range(seat)) for seat in range(seats)]
    for seats in range(MAX_SEATS + 1)
]
_BUT_THE_PARTNER: Final = [
    [others[: len(others) // 2] + others[len(others) // 2 + 1 :] for others in table]
    for table in IN_TURN_AFTER
]


class Phase(StrEnum):
    PLAY = "play"
    REACT = "react"
    MALICE = "malice"


@mypyc_attr(serializable=True)
class HotRules:
    """What is read of a rule set at every move. Compiled code reads it far quicker from here."""

    def __init__(self, rules: Rules, seats: int) -> None:
        self.across = seats // 2 if rules.partners else 0  # from a seat to its partner's
        rivals = _BUT_THE_PARTNER if rules.partners else IN_TURN_AFTER
        self.rivals: list[tuple[int, ...]] = rivals[seats]  # by seat
        self.hand_size = rules.hand_size
        self.store_piles = rules.store_piles
        self.complete_at = rules.complete_at
        self.moves_per_turn = rules.moves_per_turn
        self.turn_limit = rules.turn_limit
        self.stalemate_rounds = rules.stalemate_rounds
        self.reshuffle_limit = rules.reshuffle_limit
        self.ends_when_dry = rules.empty_draw == "end"
        self.wild_needs_cover = rules.wild_needs_cover
        self.forced_bits = rules.forced_bits
        self.storable_bits = rules.storable_bits
        self.stores_in_order = rules.store_order != "any"
        self.refills_at_end = rules.refill == "end"
        self.wild_value_bits = rules.wild_value_bits


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class State:
    """Where every card is. Stacks and the draw pile list their top card first, all others last."""

    # The compiled class takes no other attributes, so the plain one must not either.
    __slots__ = (
        "_backlog", "_batches", "_legal", "active", "builds", "discard", "draw", "fitting", "hands",
        "held", "hot", "moves_this_turn", "next_serial", "notes", "phase", "playing", "reshuffles",
        "result", "ruled_out", "rules", "seed", "shows", "slots", "stacks", "started", "stores",
        "to_act", "turn",
    )  # fmt: skip

    def __init__(self, rules: Rules, seats: int) -> None:
        self.rules = rules = rules.for_table(seats) if rules.builds_by_seats else rules
        self.hot = HotRules(rules, seats)
        self.playing = tuple(range(seats))
        self.stacks: list[Pile] = [()] * seats
        self.hands: list[Pile] = [()] * seats
        self.stores: list[list[Pile]] = [[()] * rules.store_piles for _ in range(seats)]
        self.builds: list[Pile] = [()] * rules.build_piles
        # The same again as sets of bits, which `set_hand` and `set_build` keep true. For speed,
        # drawing and taking a card adjust `held` themselves.
        self.held = [0] * seats  # the faces in each hand
        self.started = 0  # the slots that have a pile
        self.slots = [0, 1] + [0] * (FACE_COUNT - 2)  # by face, the slots that it would go on
        self.fitting = BIT[1]  # the faces that would go on some slot
        self.draw: Pile = ()
        self.discard: Pile = ()
        self.turn = 0
        self.active = 0
        self.to_act = 0
        self.phase = Phase.PLAY
        self.result: Result | None = None
        self.moves_this_turn = 0
        self.shows = 0
        self.reshuffles = 0  # since an UP card was last played
        self._batches: tuple[Batch, ...] = ()
        self._backlog: Backlog = ()
        self.next_serial = 1
        # By `values << SEAT_BITS | seat`: its hidden hand cards below this serial are none of them.
        self.ruled_out: dict[int, int] = {}
        self.notes: list[Note] | None = None  # give it a list to have events written down
        self.seed: int | None = None
        self._legal: Moves | None = None

    @property
    def seats(self) -> int:
        return len(self.hands)

    def partner_of(self, seat: int) -> int:
        """With no partners, the seat itself."""
        across = self.hot.across
        return seat + across if seat < across else seat - across

    def cards_to_go(self, seat: int) -> int:
        """In its stack, and in its partner's."""
        own = len(self.stacks[seat])
        return own + len(self.stacks[self.partner_of(seat)]) if self.hot.across else own

    def sides(self) -> list[int]:
        """The lowest seat of each team that is still in. With no partners, a player is a team."""
        playing = self.playing
        return [s for s in playing if self.partner_of(s) >= s or self.partner_of(s) not in playing]

    def won_by(self, winner: int | None, reason: Reason) -> Result:
        partner = -1 if winner is None or not self.hot.across else self.partner_of(winner)
        return Result(winner, reason, partner if partner in self.playing else None)

    def points(self) -> int:
        """What each winner scores."""
        if self.result is None or (winner := self.result.winner) is None:
            return 0
        return self.rules.points_for(sum(map(len, self.stacks)) - self.cards_to_go(winner))

    @property
    def batches(self) -> tuple[Batch, ...]:
        """Worked out only when asked for, as a game played out in a search never asks."""
        if self._backlog:
            self.count_backlog()
        return self._batches

    @batches.setter
    def batches(self, batches: tuple[Batch, ...]) -> None:
        self._batches, self._backlog = batches, ()

    def count_backlog(self) -> None:
        self.batches = after_backlog(self._batches, self._backlog, self.cards())

    def copy(self) -> Self:
        """An independent game that would go on exactly as this one."""
        return self.copy_as(type(self))

    def copy_as(self, kind: type[_Twin]) -> _Twin:
        twin = kind.__new__(kind)
        twin.rules = self.rules
        twin.hot = self.hot
        twin.playing = self.playing
        twin.stacks = self.stacks.copy()
        twin.hands = self.hands.copy()
        twin.stores = [piles.copy() for piles in self.stores]
        twin.builds = self.builds.copy()
        twin.held = self.held.copy()
        twin.started = self.started
        twin.slots = self.slots.copy()
        twin.fitting = self.fitting
        twin.draw = self.draw
        twin.discard = self.discard
        twin.turn = self.turn
        twin.active = self.active
        twin.to_act = self.to_act
        twin.phase = self.phase
        twin.result = self.result
        twin.moves_this_turn = self.moves_this_turn
        twin.shows = self.shows
        twin.reshuffles = self.reshuffles
        twin._batches = self._batches
        twin._backlog = self._backlog
        twin.next_serial = self.next_serial
        twin.ruled_out = self.ruled_out.copy()
        twin.notes = None
        twin.seed = self.seed
        twin._legal = self._legal
        return twin

    def set_hand(self, seat: int, hand: Pile) -> None:
        held = 0
        for card in hand:
            held |= BIT[card & FACE]
        self.hands[seat], self.held[seat] = hand, held

    def set_build(self, slot: int, pile: Pile) -> None:
        slots, bit = self.slots, BIT[slot]
        before, after = len(self.builds[slot]) + 1, len(pile) + 1
        self.builds[slot] = pile
        if before > 1:
            slots[before] = slots[before] - bit
            if not slots[before]:
                self.fitting ^= BIT[before]
        if after > 1:
            slots[after] = slots[after] + bit
            self.fitting |= BIT[after]
        if before == 1 or after == 1:
            started = self.started = self.started | bit if pile else self.started & ~bit
            # A 1 goes only on the lowest free slot.
            slots[1] = (started + 1) & ~started & (BIT[len(self.builds)] - 1)
            self.fitting = self.fitting | BIT[1] if slots[1] else self.fitting & ~BIT[1]

    def lacks(self, seat: int, card: int) -> int:
        """The values that forced moves have shown a hidden hand card, by serial, not to be."""
        values = 0
        for key, below in self.ruled_out.items():
            if key & (1 << SEAT_BITS) - 1 == seat and card < below:
                values |= key >> SEAT_BITS
        return values

    def cards(self) -> list[int]:
        """Every card, those that can be hidden first: hands, stacks, then the draw pile."""
        piles = (*self.hands, *self.stacks, self.draw, *chain(*self.stores), *self.builds)
        return [*chain(*piles), *self.discard]

    def given_up(self, seat: int, leaving: Sequence[int]) -> Pile:
        """What is discarded as a seat leaves. A partner who stays gets its stack, still hidden."""
        partner = self.partner_of(seat)
        stack = () if partner in self.playing and partner not in leaving else self.stacks[seat]
        return (*stack, *self.hands[seat], *chain(*self.stores[seat]))

    def replace_hidden(self, change: Callable[[Pile], Pile]) -> None:
        """Pass each pile that can hold a hidden card through `change`."""
        for seat, hand in enumerate(self.hands):
            self.set_hand(seat, change(hand))
        self.stacks = [change(stack) for stack in self.stacks]
        self.draw = change(self.draw)
        self._legal = None

    def known_fields(self, seat: int, hand: Pile) -> tuple[object, ...]:
        """Those of the seat's `Knowledge`, in its order. They are gathered here to be compiled."""
        hands = [hand if n == seat else _as_all_see_it(own) for n, own in enumerate(self.hands)]
        is_unaware = not shows_phase(seat, self.to_act, self.active)
        return (
            self.playing,
            tuple([_as_all_see_it(stack) for stack in self.stacks]),
            tuple(hands),
            tuple([tuple(piles) for piles in self.stores]),
            tuple(self.builds),
            _without_faces(self.draw),
            self.discard,
            self.turn,
            self.active,
            self.active if is_unaware else self.to_act,
            Phase.PLAY if is_unaware else self.phase,
            self.result,
            self.moves_this_turn,
            self.shows,
            self.reshuffles,
            self.next_serial,
            tuple(self.ruled_out.items()),
            self._batches,
            self._backlog,
        )

    def to_dict(self) -> dict[str, Any]:
        """The state fields of a trace row. A card whose face is not known is None."""
        return {
            "turn": self.turn,
            "active": self.active,
            "to_act": self.to_act,
            "phase": self.phase.value,
            "seats": [
                {"stack": _names(stack), "hand": _names(hand), "stores": [*map(_names, stores)]}
                for stack, hand, stores in zip(self.stacks, self.hands, self.stores, strict=True)
            ],
            "builds": [*map(_names, self.builds)],
            "draw": _names(self.draw),
            "discard": _names(self.discard),
        }


def shows_phase(seat: int, to_act: int, active: int) -> bool:
    """That another seat is being asked would show that it holds a Spite."""
    return to_act in (seat, active)


def stack_lead(game: State, seat: int) -> int:
    """By how many stack cards the seat's team is ahead, summed over its rivals."""
    return sum(
        [game.cards_to_go(rival) - game.cards_to_go(seat) for rival in game.hot.rivals[seat]]
    )


def _as_all_see_it(pile: Pile) -> Pile:
    return tuple([card if card & SEEN else card & ~FACE for card in pile])


_BLANKS: Final = tuple(range(0, 2048 << SERIAL_SHIFT, 1 << SERIAL_SHIFT))


def _without_faces(draw: Pile) -> Pile:
    """Its serials rise, nearly always by one at a time, and a slice is far quicker."""
    if draw:
        first, stop = draw[0] >> SERIAL_SHIFT, (draw[-1] >> SERIAL_SHIFT) + 1
        if stop - first == len(draw) and stop <= len(_BLANKS):
            return _BLANKS[first:stop]
    return _as_all_see_it(draw)


_NAMES = [None if card is None else str(card) for card in BY_FACE]


def _names(pile: Pile) -> list[str | None]:
    return [_NAMES[card & FACE] for card in pile]
