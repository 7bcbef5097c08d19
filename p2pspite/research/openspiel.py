"""The game `p2pspite` for OpenSpiel, in which chance picks one seed for every shuffle."""

import random
from collections.abc import Callable
from typing import Any

from p2pspite.research.spiel_base import NOBODY, SpielGame, SpielState, game_type, heard, pyspiel
from p2pspite.rules import EventKind, Game
from p2pspite.rules.events import Note, narrate
from p2pspite.rules.moves import PASS
from p2pspite.rules.position_text import diagram

_SEED_BYTES = 8
_BYTE_OUTCOMES = [(byte, 1 / 256) for byte in range(256)]
_GAME_TYPE = game_type("p2pspite", "Spite & Malice")


class SpiteGame(SpielGame):
    """The game for OpenSpiel, with one seed for every shuffle."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        super().__init__(_GAME_TYPE, len(_BYTE_OUTCOMES), params)

    def new_initial_state(self) -> "SpiteState":
        return SpiteState(self)

    def max_chance_nodes_in_history(self) -> int:
        return _SEED_BYTES


class _Table:
    """A game and what each seat has heard of it, which is put into words only when asked for."""

    def __init__(self, game: Game, heard: list[str], notes: list[Note]) -> None:
        self.game, self.heard, self.notes = game, heard, notes
        game.notes = notes

    def __deepcopy__(self, memo: object) -> "_Table":
        # OpenSpiel clones a state by deep-copying its attributes.
        return _Table(self.game.copy(), self.heard.copy(), self.notes.copy())

    def history(self, seat: int) -> str:
        for listener in range(NOBODY, self.game.seats):
            self.heard[listener] += "".join(
                heard(event)
                for event in narrate(self.notes, listener)
                if event.move is not PASS or event.seat == listener
            )
        self.notes.clear()
        return self.heard[seat]


class SpiteState(SpielState):
    """A SpiteGame in play. Chance acts first, and picks the bytes of the seed."""

    def __init__(self, game: SpiteGame) -> None:
        super().__init__(game)
        self._seed = b""
        self._table: _Table | None = None

    @staticmethod
    def of(game: SpiteGame, position: Game) -> "SpiteState":
        """A state that starts from a copy of `position`, with no history."""
        if (position.rules, position.seats) != (game.encoding.rules, game.encoding.seats):
            raise ValueError("Load the game with the position's own `rules` and `players`.")
        state = SpiteState(game)
        state._table = _Table(position.copy(), [""] * (position.seats + 1), [])
        return state

    def table(self) -> Game | None:
        return self._table.game if self._table else None

    def story(self, seat: int) -> str:
        return self._table.history(seat) if self._table else ""

    def current_player(self) -> int:
        if self._table is None:
            return int(pyspiel.PlayerId.CHANCE)
        game = self._table.game
        return int(pyspiel.PlayerId.TERMINAL) if game.result else game.to_act

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return _BYTE_OUTCOMES.copy()

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpiteState":
        """A state that `player` cannot tell from this one. The true seed is not in its history."""
        twin = SpiteState(self.get_game())
        if self._table:
            guess = self._table.game.view(player).sample(random.Random(sampler()))
            # The others' memories hold their true cards, so they start again from the guess.
            stories = [self.story(seat) if seat == player else "" for seat in range(guess.seats)]
            stories.append(self.story(NOBODY))
            twin._table = _Table(guess, stories, [])
        return twin

    def __str__(self) -> str:
        return diagram(self._table.game) if self._table else f"seed: {self._seed.hex()}"

    def _apply_action(self, action: int) -> None:
        encoding = self._encoding
        if table := self._table:
            seat = table.game.to_act
            table.game.apply(move := encoding.move(action, seat))
            if move is PASS:
                table.notes.append(Note(EventKind.MOVE, seat, move))
            return
        self._seed += bytes([action])
        if len(self._seed) == _SEED_BYTES:
            notes: list[Note] = []
            game = Game(encoding.rules, encoding.seats, int.from_bytes(self._seed), notes=notes)
            self._table = _Table(game, [""] * (game.seats + 1), notes)

    def _action_to_string(self, player: int, action: int) -> str:
        return f"seed byte {action}" if player < 0 else str(self._encoding.move(action, player))


pyspiel.register_game(_GAME_TYPE, SpiteGame)
