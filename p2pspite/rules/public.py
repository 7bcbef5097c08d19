"""The game as everyone at a table knows it: hidden cards have no face until they are opened."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from p2pspite.rules.batches import hiding, without_open
from p2pspite.rules.cards import FACE, SEEN, SERIAL_SHIFT, Pile, is_open, serial, spread
from p2pspite.rules.events import EventKind
from p2pspite.rules.game import Game
from p2pspite.rules.lookup import BIT, MEMBERS
from p2pspite.rules.moves import Move
from p2pspite.rules.ruleset import Rules
from p2pspite.rules.state import Phase, State


class Shuffle(NamedTuple):
    """Work for whoever deals: `cards`, in a secret order, become the cards with these serials."""

    cards: Pile
    serials: range


class PublicGame(Game):
    """The game as everyone at a table knows it.

    Its dealer does each of `shuffles`, reveals each of `face_up()`, and calls `begin` once.
    """

    shuffles: tuple[Shuffle, ...] = ()

    def __init__(self, rules: Rules, seats: int, stacks: Sequence[int] | None = None) -> None:
        rules.check_seats(seats, stacks)
        State.__init__(self, rules, seats)
        self.notes = []
        self.deal(stacks or ())

    def _shuffled_faces(self, cards: Pile, serials: range) -> list[int]:
        self.shuffles += (Shuffle(cards, serials),)
        return [0] * len(cards)

    def face_up(self) -> list[int]:
        """The serials of cards that have been turned up and wait to be revealed."""
        return [serial(stack[0]) for stack in self.stacks if stack and not stack[0] & FACE]

    def reveal(self, faces: Mapping[int, int]) -> None:
        """Show these faces, by serial, to everyone."""
        self.replace_hidden(lambda pile: with_faces(pile, faces, SEEN))

    def window(self) -> list[int]:
        """The seats with a say at this position, in order. The active player is last."""
        if self.phase is Phase.MALICE or not self.rules.has_spites:
            return [self.active]
        in_turn = (*self.hot.rivals[self.active], self.active)
        return [seat for seat in in_turn if seat in self.playing]

    def hidden_hand(self, seat: int) -> list[int]:
        """The serials, in hand order, of the seat's hand cards that not everyone has seen."""
        return [serial(card) for card in self.hands[seat] if not is_open(card)]

    def unproven(self, move: Move) -> list[tuple[int, int]]:
        """Each (serial, value) for which a legal move claims that a hidden card is not it."""
        if self.phase is not Phase.PLAY:
            return []
        hidden = self.hidden_hand(self.active)
        return [
            (card, value)
            for value in MEMBERS[self.values_denied_by(move)]
            for card in hidden
            if not self.lacks(self.active, card) & BIT[value]
        ]

    def redeal(self) -> None:
        """Shuffle each batch's unopened cards afresh, and put them back in the same places."""
        cards = self.cards()
        live = hiding(self.batches, cards)
        if all(batch.exact for batch in live):
            groups = [(batch.among(cards), batch.counts) for batch in live]
        else:
            groups = [(cards, self.rules.totals(self.seats))]
        self.shuffles, self.ruled_out = (), {}
        fresh: dict[int, int] = {}
        self.batches = ()
        for members, counts in groups:
            if faces := spread(without_open(counts, members)):
                dealt = self.shuffle(tuple(face | SEEN for face in faces))
                places = [card for card in members if not is_open(card)]
                fresh |= {old: new | old & SEEN for old, new in zip(places, dealt, strict=True)}
        self.replace_hidden(lambda pile: tuple(fresh.get(card, card) for card in pile))
        self._note(EventKind.REDEAL)


def with_faces(pile: Pile, faces: Mapping[int, int], mark: int = 0) -> Pile:
    """The pile with each face that is known, by serial, filled in."""
    return tuple(
        card | face | mark if (face := faces.get(card >> SERIAL_SHIFT)) else card for card in pile
    )
