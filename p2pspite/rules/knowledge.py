"""A partly known game, frozen: what a `View` is made of."""

from typing import NamedTuple

from p2pspite.rules.batches import Backlog, Batch
from p2pspite.rules.cards import Pile
from p2pspite.rules.game import Game
from p2pspite.rules.result import Result
from p2pspite.rules.ruleset import Rules
from p2pspite.rules.state import Phase, State


class Knowledge(NamedTuple):
    """A partly known game, frozen: the fields of a `State`, less those that follow from others."""

    playing: tuple[int, ...]
    stacks: tuple[Pile, ...]
    hands: tuple[Pile, ...]
    stores: tuple[tuple[Pile, ...], ...]
    builds: tuple[Pile, ...]
    draw: Pile
    discard: Pile
    turn: int
    active: int
    to_act: int
    phase: Phase
    result: Result | None
    moves_this_turn: int
    shows: int
    reshuffles: int
    next_serial: int
    ruled_out: tuple[tuple[int, int], ...]
    batches: tuple[Batch, ...]
    backlog: Backlog

    def as_game(self, rules: Rules) -> Game:
        """A fresh game, in which a card that is not known has no face."""
        game = State(rules, len(self.hands)).copy_as(Game)
        for seat, hand in enumerate(self.hands):
            game.set_hand(seat, hand)
        for slot, pile in enumerate(self.builds):
            if pile:
                game.set_build(slot, pile)
        game.stacks, game.stores = list(self.stacks), [list(piles) for piles in self.stores]
        game.playing, game.draw, game.discard = self.playing, self.draw, self.discard
        game.turn, game.active, game.to_act = self.turn, self.active, self.to_act
        game.phase, game.result = self.phase, self.result
        game.moves_this_turn, game.shows = self.moves_this_turn, self.shows
        game.reshuffles, game.next_serial = self.reshuffles, self.next_serial
        game.ruled_out = dict(self.ruled_out)
        game._batches, game._backlog = self.batches, self.backlog
        return game
