"""Shuffling, dealing and drawing."""

from _random import Random
from collections.abc import Sequence
from functools import lru_cache
from hashlib import sha512
from typing import Final

from p2pspite.rules.batches import after_mixing
from p2pspite.rules.cards import FACE, SEEN, SERIAL_SHIFT, Pile, spread
from p2pspite.rules.events import EventKind, Note
from p2pspite.rules.moves import Move
from p2pspite.rules.native import mypyc_attr
from p2pspite.rules.result import Reason
from p2pspite.rules.state import Phase, State

_LONGEST_BACKLOG: Final = 100


@lru_cache(maxsize=16)
def _laid_out(deck: tuple[int, ...]) -> Pile:
    return tuple([face | SEEN for face in spread(deck)])


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class Dealing(State):
    """The part of a game that no player decides."""

    __slots__ = ()

    def deal(self, stacks: Sequence[int] = ()) -> None:
        """`stacks` has a size for each seat, if those are not the rules' own."""
        for deck in self.rules.decks(self.seats):
            self.draw += self.shuffle(_laid_out(deck))
        for seat, size in enumerate(stacks or self.rules.stacks_for(self.seats)):
            self.stacks[seat], self.draw = self.draw[:size], self.draw[size:]
            self.turn_up(seat)
        for seat in self.playing:
            self._draw_to(seat, self.rules.opening_hand)

    def shuffle(self, cards: Pile) -> Pile:
        """Shuffle open cards that have been taken off the table into a new batch."""
        first = self.next_serial
        self.next_serial += len(cards)
        serials = range(first, self.next_serial)
        self._backlog += ((cards, serials),)
        faces = self._shuffled_faces(cards, serials)
        return tuple([(first + place) << SERIAL_SHIFT | face for place, face in enumerate(faces)])

    def _shuffled_faces(self, cards: Pile, serials: range) -> list[int]:
        # Seeding afresh for each shuffle spares `copy` a generator's large state.
        faces = [card & FACE for card in cards]
        if any(face != faces[0] for face in faces):
            # As `random.Random(text).shuffle`, which is slower and may change between Pythons.
            text = f"{self.seed}/{serials.start}".encode()
            bits = Random(int.from_bytes(text + sha512(text).digest())).getrandbits
            width = len(faces).bit_length()
            for last in range(len(faces) - 1, 0, -1):
                if not (last + 1) >> (width - 1):
                    width -= 1
                other: int = bits(width)
                while other > last:
                    other = bits(width)
                faces[last], faces[other] = faces[other], faces[last]
        return faces

    def turn_up(self, seat: int) -> None:
        stack = self.stacks[seat]
        self.stacks[seat] = (stack[0] | SEEN,) + stack[1:]  # noqa: RUF005 - it is quicker
        if self.notes is not None:
            self._note(EventKind.UP, seat, cards=stack[:1])

    def _draw_to(self, seat: int, size: int) -> None:
        hand = self.hands[seat]
        if (count := size - len(hand)) <= 0:
            return
        if count > len(self.draw):
            self._restock()
            if self.result:
                return
        cards, self.draw = self.draw[:count], self.draw[count:]
        held = self.held[seat]
        for card in cards:
            held |= 1 << (card & FACE)
        self.hands[seat], self.held[seat] = hand + cards, held
        if self.notes is not None and cards:
            self._note(EventKind.DRAW, seat, cards=cards)

    def _restock(self) -> None:
        """More cards are needed than the draw pile has."""
        if self.hot.ends_when_dry:
            if self.rules.exhausted_winner == "fewest":
                self._finish_on_stacks(Reason.EXHAUSTED)
            else:
                self._finish(None, Reason.EXHAUSTED)
        elif self.discard:
            self.reshuffles += 1
            if self.reshuffles == self.hot.reshuffle_limit:
                self._finish_on_stacks(Reason.STALEMATE)
                return
            self._shuffle_under(self.discard)
            self.discard = ()

    def _shuffle_under(self, returned: Pile) -> None:
        if self.notes is not None:
            self._note(EventKind.SHUFFLE, cards=returned)
        if len(self._backlog) > _LONGEST_BACKLOG:
            self.count_backlog()
        self.draw += self.shuffle(returned)

    def _shuffle_into_draw(self, returned: Pile) -> None:
        if not self.draw:
            self._shuffle_under(returned)
            return
        # Hidden cards are mixed in, which the backlog cannot express.
        self._note(EventKind.SHUFFLE, cards=returned)
        batches, cards, self.draw = self.batches, self.draw + returned, ()
        serials = range(self.next_serial, self.next_serial + len(cards))
        batches = after_mixing(batches, cards, self.cards(), serials)
        self.draw, self.batches = self.shuffle(cards), batches

    def _finish_on_stacks(self, reason: Reason) -> None:
        fewest = min(self.cards_to_go(seat) for seat in self.playing)
        leaders = [seat for seat in self.sides() if self.cards_to_go(seat) == fewest]
        self._finish(leaders[0] if len(leaders) == 1 else None, reason)

    def _finish(self, winner: int | None, reason: Reason) -> None:
        self.result = self.won_by(winner, reason)
        self.to_act, self.phase = self.active, Phase.PLAY
        self._note(EventKind.END, winner)

    def _note(
        self, kind: EventKind, seat: int | None = None, move: Move | None = None, cards: Pile = ()
    ) -> None:
        if self.notes is not None:
            self.notes.append(Note(kind, seat, move, cards))
