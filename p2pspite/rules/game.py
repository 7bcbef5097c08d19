"""The game: whose turn it is, and what each move does."""

import random
from collections.abc import Iterable, Sequence
from functools import cache
from operator import index
from os import PathLike
from typing import TYPE_CHECKING, Final, SupportsIndex

from p2pspite.rules import moves
from p2pspite.rules.cards import FACE, HIGHEST, SEEN, SERIAL_SHIFT, Pile
from p2pspite.rules.dealing import Dealing
from p2pspite.rules.errors import IllegalMove
from p2pspite.rules.events import EventKind, Note
from p2pspite.rules.legal import spite_moves, turn_moves
from p2pspite.rules.lookup import SPITE_BITS
from p2pspite.rules.moves import (
    FROM_PARTNER,
    FROM_STORE,
    FROM_UP,
    PASS,
    Kind,
    Move,
    Moves,
    as_its_own,
)
from p2pspite.rules.native import mypyc_attr
from p2pspite.rules.refusals import why_refused
from p2pspite.rules.result import Reason
from p2pspite.rules.rulefile import load_rules
from p2pspite.rules.ruleset import MAX_SEATS, Rules
from p2pspite.rules.spites import SPITES
from p2pspite.rules.state import SEAT_BITS, Phase

if TYPE_CHECKING:
    from p2pspite.rules.view import View

# Looking a member up on its enum is slow, and these are needed at every move.
_PLAYING: Final = Phase.PLAY
_REACTING: Final = Phase.REACT
_MALICE: Final = Phase.MALICE
_PLAY: Final = Kind.PLAY
_WILD: Final = Kind.WILD
_STORE: Final = Kind.STORE
_SPITE: Final = Kind.SPITE
_SHOW: Final = Kind.SHOW
_PASS: Final = Kind.PASS
_PASSING: Final[Moves] = (PASS,)
_MALICES: Final = [moves.malice(seat) for seat in range(MAX_SEATS)]


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Game(Dealing):
    """A game with every card known. The same rules, seats and seed give the same deal."""

    __slots__ = ()

    def __init__(
        self,
        rules: Rules | str | PathLike[str] = "boxed",
        seats: SupportsIndex = 2,
        seed: SupportsIndex | None = None,
        stacks: Iterable[SupportsIndex] | None = None,
        *,
        notes: list[Note] | None = None,
    ) -> None:
        """`stacks` has a size for each seat. Given a list for `notes`, it writes events there."""
        rules = rules if isinstance(rules, Rules) else load_rules(rules)
        sizes = None if stacks is None else [index(size) for size in stacks]
        rules.check_seats(index(seats), sizes)
        super().__init__(rules, index(seats))
        self.seed = random.SystemRandom().getrandbits(64) if seed is None else index(seed)
        self.notes = notes
        self.deal(sizes or ())
        self.begin()

    def legal_moves(self) -> Moves:
        """The moves of the seat `to_act`, in a fixed order. Empty once the game is over."""
        if self._legal is None:
            if self.result:
                self._legal = ()
            elif self.phase is _PLAYING:
                self._legal = turn_moves(self)
            elif self.phase is _REACTING:
                self._legal = _PASSING + spite_moves(self, self.to_act)
            else:
                spared = -1 if self.rules.malice_on_self else self.active
                named = [seat for seat in self.playing if seat != spared and self.stacks[seat]]
                self._legal = tuple([_MALICES[seat] for seat in named])
        return self._legal

    def apply(self, move: Move) -> None:
        """Make a move for the seat `to_act`, or raise IllegalMove and change nothing."""
        for legal in self.legal_moves():
            if legal is move:
                break
        else:
            raise IllegalMove(why_refused(self, move))
        self._legal = None
        seat = self.to_act
        kind, origin, cover, pile = move.parts
        if self.phase is _PLAYING and (denied := self._denied_by(kind, origin)):
            # Cards are drawn in the order of their serials.
            undrawn = self.draw[0] >> SERIAL_SHIFT if self.draw else self.next_serial
            self.ruled_out[denied << SEAT_BITS | seat] = undrawn
        if kind is _STORE:
            self._store(seat, move, origin, pile)
        elif kind is _PLAY or kind is _WILD:
            self._build(seat, move, origin, cover, pile)
        elif kind is _PASS:
            self.open_window(after=seat)
        elif kind is _SPITE:
            self._spite(seat, move, origin, pile)
        elif kind is _SHOW:
            self._show(seat, move)
        else:
            self._malice(seat, move)

    def view(self, seat: SupportsIndex | None = None) -> "View":
        """What a seat knows; by default the seat `to_act`."""
        viewer = self.to_act if seat is None else index(seat)
        if not 0 <= viewer < self.seats:
            raise IndexError(f"This game's seats are 0 to {self.seats - 1}, not {viewer}.")
        return _view_class()(self, viewer)

    def __copy__(self) -> "Game":
        return self.copy()

    def __repr__(self) -> str:
        stacks = " to ".join(str(len(stack)) for stack in self.stacks)
        return f"<Game of {self.rules.name}, turn {self.turn}, stacks {stacks}>"

    def __str__(self) -> str:
        from p2pspite.rules.position_text import whole_text

        return whole_text(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return NotImplemented
        return self is other or (self.turn == other.turn and str(self) == str(other))

    def __hash__(self) -> int:
        """Of what no move changes, so that a game is still found in a dict after one."""
        return hash((self.seats, self.seed))

    def values_denied_by(self, move: Move) -> int:
        """The forced values that, by making this move, the active player claims not to hold."""
        return self._denied_by(move.kind, move.origin)

    def _denied_by(self, kind: Kind, origin: int) -> int:
        if not (forced := self.hot.forced_bits & self.fitting):
            return 0
        if kind is _PLAY and (played := 1 << self.face_at(self.active, origin) & forced):
            forced &= played - 1
        return forced

    def face_at(self, seat: int, origin: int) -> int:
        if origin < FROM_UP:
            return origin
        if origin >= FROM_PARTNER:
            return self.face_at(self.partner_of(seat), as_its_own(origin))
        if origin == FROM_UP:
            return self.stacks[seat][0] & FACE
        return self.stores[seat][origin - FROM_STORE][-1] & FACE

    def begin(self) -> None:
        """Start the first turn. The UP cards must be known by now."""
        starter = 0
        if self.rules.starter == "highest":
            starter = max(self.playing, key=lambda s: min(self.stacks[s][0] & FACE, HIGHEST))
        self._start_turn(starter)

    def leave(self, seats: Sequence[int]) -> None:
        """Take seats out of the game. The cards that are `given_up` must be known."""
        seats = [seat for seat in dict.fromkeys(seats) if seat in self.playing]
        if self.result or not seats:
            return
        self._legal = None
        for seat in seats:
            cards = tuple(card | SEEN for card in self.given_up(seat, seats))
            self.discard += cards
            if (partner := self.partner_of(seat)) in self.playing and partner not in seats:
                self.stacks[partner] += self.stacks[seat]
            self.stacks[seat] = ()
            self.set_hand(seat, ())
            self.stores[seat] = [()] * self.rules.store_piles
            self._note(EventKind.LEAVE, seat, cards=cards)
        self.playing = tuple(seat for seat in self.playing if seat not in seats)
        if len(self.sides()) <= 1:
            self._finish(self.playing[0] if self.playing else None, Reason.FORFEIT)
        elif self.active in seats:
            self._end_turn()
        elif self.phase is not _MALICE:
            self.open_window()

    def open_window(self, after: int | None = None) -> None:
        """Give the decision to the next seat that can play a Spite, else to the active player."""
        for seat in self.hot.rivals[self.active]:
            if after is not None:
                after = None if seat == after else after
            elif self.held[seat] & SPITE_BITS and (spites := spite_moves(self, seat)):
                self.to_act, self.phase, self._legal = seat, _REACTING, _PASSING + spites
                return
        self.to_act, self.phase = self.active, _PLAYING

    def give_floor(self, seat: int) -> None:
        """Let a seat of the window decide, the ones ahead of it having passed."""
        self.to_act, self._legal = seat, None
        if self.phase is not _MALICE:
            self.phase = _PLAYING if seat == self.active else _REACTING

    def _store(self, seat: int, move: Move, face: int, pile: int) -> None:
        card = self._take(seat, face)
        self.stores[seat][pile] += (card,)
        self.shows = 0
        if self.notes is not None:
            self._note(EventKind.MOVE, seat, move, (card,))
        self._end_turn()

    def _build(self, seat: int, move: Move, origin: int, cover: int, slot: int) -> None:
        cards: Pile = (self._take(seat, origin),)
        if cover > 0:
            cards += (self._take(seat, cover),)
        pile = self.builds[slot] + cards
        self.shows = 0
        self.moves_this_turn += 1
        if self.notes is not None:
            self._note(EventKind.MOVE, seat, move, cards)
        if not self.stacks[seat] and not self.cards_to_go(seat):
            self.set_build(slot, pile)
            self._finish(seat, Reason.STACK)
            return
        if origin == FROM_UP or cover == FROM_UP:
            self._go_down(seat)
        if (origin >= FROM_PARTNER and as_its_own(origin) == FROM_UP) or (
            cover >= FROM_PARTNER and as_its_own(cover) == FROM_UP
        ):
            self._go_down(self.partner_of(seat))
        if len(pile) < self.hot.complete_at:
            self.set_build(slot, pile)
            self._go_on()
            return
        self.set_build(slot, ())
        self._note(EventKind.COMPLETE, seat, cards=pile)
        if self.rules.completed_piles == "draw":
            self._shuffle_into_draw(pile)
        else:
            self.discard += pile
        if self.rules.malice:
            self.phase = _MALICE
        else:
            self._go_on()

    def _go_down(self, seat: int) -> None:
        """Its UP card has been played."""
        self.reshuffles = 0
        if self.stacks[seat]:
            self.turn_up(seat)

    def _malice(self, seat: int, move: Move) -> None:
        self._note(EventKind.MOVE, seat, move)
        if not self.draw:
            self._restock()
        self.stacks[move.seat] += self.draw[:1]
        self.draw = self.draw[1:]
        if not self.result:
            self._go_on()

    def _spite(self, seat: int, move: Move, face: int, pile: int) -> None:
        spite, noted = SPITES[face], len(self.notes or ())
        self.discard += (self._take(seat, face),)
        moved = spite.effect(self, seat, move.seat, pile)
        if self.notes is not None:
            self.notes.insert(noted, Note(EventKind.MOVE, seat, move, moved))
        if spite.ends_turn:
            self._end_turn()
        elif seat == self.active:
            self.moves_this_turn += 1
            self._go_on()
        else:
            self.open_window()

    def _show(self, seat: int, move: Move) -> None:
        hand = self.hands[seat] = tuple([card | SEEN for card in self.hands[seat]])
        if self.notes is not None:
            self._note(EventKind.MOVE, seat, move, hand)
        if len(hand) == self.hot.hand_size:
            self.discard += hand
            self.set_hand(seat, ())
        self.shows += 1
        if self.shows >= self.hot.stalemate_rounds * len(self.playing):
            self._finish_on_stacks(Reason.STALEMATE)
        else:
            self._end_turn()

    def _take(self, seat: int, origin: int) -> int:
        """Lift a card. Of equal hand cards, one that all have seen goes first."""
        if origin < FROM_UP:
            hand, found, place, gone = self.hands[seat], 0, 0, 1 << origin
            for at, card in enumerate(hand):
                if card & FACE == origin:
                    if found:
                        gone = 0
                    if not found or card & SEEN > found & SEEN:
                        found, place = card, at
            if gone:
                self.held[seat] = self.held[seat] - gone
            self.hands[seat] = hand[:place] + hand[place + 1 :]
            return found | SEEN
        if origin == FROM_UP:
            stack = self.stacks[seat]
            self.stacks[seat] = stack[1:]
            return stack[0]
        if origin >= FROM_PARTNER:
            return self._take(self.partner_of(seat), as_its_own(origin))
        pile = self.stores[seat][origin - FROM_STORE]
        self.stores[seat][origin - FROM_STORE] = pile[:-1]
        return pile[-1]

    def _go_on(self) -> None:
        """What follows each of the active player's moves that does not end the turn."""
        if self.moves_this_turn >= self.hot.moves_per_turn:
            self._end_turn()
            return
        if not self.hands[self.active]:
            self._draw_to(self.active, self.hot.hand_size)
        if not self.result:
            self.open_window()

    def _end_turn(self) -> None:
        if self.turn >= self.hot.turn_limit:
            self._finish_on_stacks(Reason.TURN_LIMIT)
            return
        if self.hot.refills_at_end and self.active in self.playing:
            self._draw_to(self.active, self.hot.hand_size)
            if self.result:
                return
        for seat in self.playing:
            if seat > self.active:
                break
        else:
            seat = self.playing[0]
        self._start_turn(seat)

    def _start_turn(self, seat: int) -> None:
        self.turn += 1
        self.active = seat
        self.moves_this_turn = 0
        if self.notes is not None:
            self._note(EventKind.TURN, seat)
        if not (self.hot.refills_at_end and self.hands[seat]):
            self._draw_to(seat, self.hot.hand_size)
        if not self.result:
            self.open_window()


@cache
def _view_class() -> "type[View]":
    """Its module imports this one, and an import in each call would be a tenth of a view's cost."""
    from p2pspite.rules.view import View

    return View
