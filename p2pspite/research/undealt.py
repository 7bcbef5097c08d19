"""A game in which a card gets its face only as it leaves the draw pile, by a move of chance."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from p2pspite.rules import Game, Move, Phase, Rules
from p2pspite.rules.cards import FACE, FACE_COUNT, SEEN, Pile, serial
from p2pspite.rules.lookup import BIT
from p2pspite.rules.moves import PASS
from p2pspite.rules.public import with_faces
from p2pspite.rules.state import IN_TURN_AFTER, State


class FacePool(NamedTuple):
    """The faces of one shuffle that have not been dealt."""

    serials: range
    left: tuple[int, ...]  # by face
    mixed_into: int | None = None  # the later pool that took them over


class _Faceless(Game):
    """Its shuffles give no faces. It keeps a count of those that went in."""

    pools: tuple[FacePool, ...] = ()

    def __init__(self, rules: Rules, seats: int) -> None:
        State.__init__(self, rules, seats)
        self.notes = []
        self.deal()

    def _shuffled_faces(self, cards: Pile, serials: range) -> list[int]:
        faces = [card & FACE for card in cards]
        left = [faces.count(face) if face else 0 for face in range(FACE_COUNT)]
        pools = list(self.pools)
        for index in {self.pool_of(card) for card in cards if not card & FACE}:
            left = [a + b for a, b in zip(left, pools[index].left, strict=True)]
            pools[index] = pools[index]._replace(mixed_into=len(pools))
        self.pools = (*pools, FacePool(serials, tuple(left)))
        return [0] * len(cards)

    def pool_of(self, card: int) -> int:
        number = serial(card)
        return next(n for n in reversed(range(len(self.pools))) if number in self.pools[n].serials)


class UndealtGame:
    """A game in which chance gives each card its face as it is dealt.

    As at a real table, every seat of a Spite window is asked, so being asked tells nothing.
    """

    def __init__(self, rules: Rules, seats: int) -> None:
        self.game = _Faceless(rules, seats)
        self.faces: dict[int, int] = {}  # by serial, in the order of the deal
        self.waiting: list[int] = self._faceless()  # for chance, next first
        self._ahead: tuple[int, ...] = ()  # the seats that are yet to be asked in this window

    def copy(self) -> "UndealtGame":
        twin = UndealtGame.__new__(UndealtGame)
        twin.game = self.game.copy()
        twin.game.pools, twin.game.notes = self.game.pools, list(self.game.notes or ())
        twin.faces, twin.waiting, twin._ahead = self.faces.copy(), self.waiting.copy(), self._ahead
        return twin

    def chances(self) -> tuple[int, ...]:
        """By face, how many of the cards that the next one could be."""
        return self.game.pools[self.game.pool_of(self.waiting[0])].left

    def deal(self, face: int) -> None:
        game, index = self.game, self.game.pool_of(self.waiting[0])
        pool = game.pools[index]
        if not 0 < face < FACE_COUNT or not pool.left[face]:
            raise ValueError(f"No card of the face {face} is left to deal.")
        left = (*pool.left[:face], pool.left[face] - 1, *pool.left[face + 1 :])
        game.pools = (*game.pools[:index], pool._replace(left=left), *game.pools[index + 1 :])
        dealt = {serial(self.waiting.pop(0)): face}
        self.faces |= dealt
        for seat in game.playing:
            game.set_hand(seat, with_faces(game.hands[seat], dealt))
            game.stacks[seat] = with_faces(game.stacks[seat], dealt)
        if not self.waiting:
            if not game.turn:
                game.begin()
            self._go_on()

    def apply(self, move: Move) -> None:
        game = self.game
        if move is PASS and game.phase is Phase.REACT:
            self._ahead = self._ahead[1:]
            game.give_floor(self._ahead[0] if self._ahead else game.active)
        else:
            game.apply(move)
            self._go_on()

    def dealt_otherwise(self, seat: int, rng: random.Random) -> dict[int, int]:
        """`faces`, with those that the seat has not seen drawn again to fit all that it has."""
        game = self.game
        hidden = {card: 0 for stack in game.stacks for card in stack}
        for other in IN_TURN_AFTER[game.seats][seat]:
            hidden |= {card: game.lacks(other, serial(card)) for card in game.hands[other]}
        hidden = {card: bars for card, bars in hidden.items() if card & FACE and not card & SEEN}
        # A face that is taken from a pool is also missing from each pool that it was mixed into.
        lines = {card: list(self._line_of(game.pool_of(card))) for card in hidden}
        spare = {index: list(game.pools[index].left) for line in lines.values() for index in line}
        for card, line in lines.items():
            for index in line:
                spare[index][card & FACE] += 1
        # The most limited card picks first. Only mixed pools can then leave a card no face.
        order = sorted(hidden, key=lambda card: (-hidden[card].bit_count(), -len(lines[card])))
        while True:
            left, guess = {index: counts.copy() for index, counts in spare.items()}, {}
            for card in order:
                room = map(min, zip(*(left[index] for index in lines[card]), strict=True))
                weights = [0 if BIT[face] & hidden[card] else n for face, n in enumerate(room)]
                if not any(weights):
                    break
                (guess[serial(card)],) = rng.choices(range(FACE_COUNT), weights)
                for index in lines[card]:
                    left[index][guess[serial(card)]] -= 1
            else:
                return self.faces | guess

    def _line_of(self, index: int | None) -> Iterator[int]:
        while index is not None:
            yield index
            index = self.game.pools[index].mixed_into

    def _go_on(self) -> None:
        game = self.game
        self.waiting = [] if game.result else self._faceless()
        has_window = game.rules.has_spites and game.phase is not Phase.MALICE and not game.result
        self._ahead = game.hot.rivals[game.active] if has_window else ()
        game.give_floor(self._ahead[0] if self._ahead and not self.waiting else game.active)

    def _faceless(self) -> list[int]:
        piles = (*self.game.stacks, *self.game.hands)
        return sorted(card for pile in piles for card in pile if not card & FACE)
