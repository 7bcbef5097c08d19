"""The game `p2pspite_cards` for OpenSpiel, with a chance node for each card that is dealt."""

import random
from collections.abc import Callable
from typing import Any

from p2pspite.research.spiel_base import SpielGame, SpielState, game_type, heard, pyspiel
from p2pspite.research.undealt import UndealtGame
from p2pspite.rules import Card, EventKind, Game
from p2pspite.rules.cards import FACE_COUNT
from p2pspite.rules.events import Note, narrate
from p2pspite.rules.moves import PASS
from p2pspite.rules.position_text import diagram

_GAME_TYPE = game_type("p2pspite_cards", "Spite & Malice, dealt card by card")


class CardsGame(SpielGame):
    """The game for OpenSpiel, with a chance node for each card."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        super().__init__(_GAME_TYPE, FACE_COUNT, params)
        self.start = UndealtGame(self.encoding.rules, self.encoding.seats)  # each clone makes one

    def new_initial_state(self) -> "CardsState":
        return CardsState(self)

    def max_chance_nodes_in_history(self) -> int:
        """After the deal, each card that is drawn takes the place of one that was moved."""
        rules = self.encoding.rules
        most_a_turn = 2 * rules.moves_per_turn + 2 * rules.hand_size
        return min(sum(rules.totals(self.encoding.seats)) + rules.turn_limit * most_a_turn, 2**29)


class _Dealt:
    """A game, and its story in words for each seat as far as that has been asked for."""

    def __init__(self, play: UndealtGame, stories: list[tuple[int, str]]) -> None:
        self.play, self.stories = play, stories

    def __deepcopy__(self, memo: object) -> "_Dealt":
        # OpenSpiel clones a state by deep-copying its attributes.
        return _Dealt(self.play.copy(), self.stories.copy())


class CardsState(SpielState):
    """A CardsGame in play. A chance action is a face: 1 to 13, 14 for a wild, then the Spites."""

    def __init__(self, game: CardsGame) -> None:
        super().__init__(game)
        self._dealt = _Dealt(game.start.copy(), [(0, "")] * (game.encoding.seats + 1))

    def table(self) -> Game:
        return self._dealt.play.game

    def story(self, seat: int) -> str:
        play, (told, story) = self._dealt.play, self._dealt.stories[seat]
        notes = play.game.notes or []
        story += "".join(map(heard, narrate(notes[told:], seat, play.faces)))
        # While cards wait to be dealt, the last notes do not yet read as they will.
        if not play.waiting:
            self._dealt.stories[seat] = len(notes), story
        return story

    def current_player(self) -> int:
        play = self._dealt.play
        if play.game.result:
            return int(pyspiel.PlayerId.TERMINAL)
        return int(pyspiel.PlayerId.CHANCE) if play.waiting else play.game.to_act

    def chance_outcomes(self) -> list[tuple[int, float]]:
        counts = self._dealt.play.chances()
        cards = sum(counts)
        return [(face, count / cards) for face, count in enumerate(counts) if count]

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "CardsState":
        """A state that `player` cannot tell from this one, with a history that leads to it."""
        faces = iter(self._dealt.play.dealt_otherwise(player, random.Random(sampler())).values())
        twin = CardsState(self.get_game())
        for action in self.history():
            twin.apply_action(next(faces) if twin._dealt.play.waiting else action)
        return twin

    def __str__(self) -> str:
        return diagram(self.table())

    def _apply_action(self, action: int) -> None:
        play = self._dealt.play
        if play.waiting:
            play.deal(action)
            return
        seat = play.game.to_act
        play.apply(move := self._encoding.move(action, seat))
        if move is PASS and play.game.notes is not None:
            play.game.notes.append(Note(EventKind.MOVE, seat, move))

    def _action_to_string(self, player: int, action: int) -> str:
        return f"deal {Card(action)}" if player < 0 else str(self._encoding.move(action, player))


pyspiel.register_game(_GAME_TYPE, CardsGame)
