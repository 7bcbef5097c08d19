"""Importing this module registers the game `p2pspite` with OpenSpiel."""

import random
from collections.abc import Callable
from typing import Any

try:
    import numpy as np
    import pyspiel
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "p2pspite.research.openspiel needs OpenSpiel. Install it with `pip install open-spiel`.",
        name=error.name,
    ) from error

from p2pspite.research.encoding import Encoding, payoffs
from p2pspite.rules import EventKind, Game, Move, load_rules
from p2pspite.rules.events import Note, narrate
from p2pspite.rules.moves import PASS
from p2pspite.rules.position_text import diagram
from p2pspite.rules.ruleset import MAX_SEATS, MIN_SEATS

__all__ = ["SpiteGame", "SpiteState"]

_SEED_BYTES = 8
_BYTE_OUTCOMES = [(byte, 1 / 256) for byte in range(256)]
_PARAMETERS: dict[str, Any] = {"players": 2, "rules": "boxed"}
_GAME_TYPE = pyspiel.GameType(
    short_name="p2pspite",
    long_name="Spite & Malice",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_SEATS,
    min_num_players=MIN_SEATS,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_PARAMETERS,
)


class SpiteGame(pyspiel.Game):  # type: ignore[misc]
    """Its parameters are `players`, and `rules`: a preset's name or a file."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        params = _PARAMETERS | (params or {})
        rules, seats = load_rules(params["rules"]), params["players"]
        self.encoding = Encoding(rules, seats)
        # A turn has its moves, its last move and the Spites out of turn; each has a window.
        spites = sum(rules.totals(seats)[card] for card in rules.faces if card.is_spite)
        longest_turn = (rules.moves_per_turn + 1 + spites) * (seats + 1)
        info = pyspiel.GameInfo(
            num_distinct_actions=len(self.encoding.moves),
            max_chance_outcomes=len(_BYTE_OUTCOMES),
            num_players=seats,
            min_utility=min(payoffs(0, seats)),
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=rules.turn_limit * longest_turn,
        )
        super().__init__(_GAME_TYPE, info, params)

    def new_initial_state(self) -> "SpiteState":
        return SpiteState(self)

    def max_chance_nodes_in_history(self) -> int:
        return _SEED_BYTES

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "_Observer":
        if params:
            raise ValueError(f"p2pspite takes no observation parameters, and was given {params}.")
        if kind and (
            not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER
        ):
            raise ValueError("p2pspite observes one way: what is public, and one player's hand.")
        return _Observer(self.encoding, perfect_recall=bool(kind and kind.perfect_recall))


class _Table:
    """A game and what each seat has heard of it, which is put into words only when asked for."""

    def __init__(self, game: Game, heard: list[str], notes: list[Note]) -> None:
        self.game, self.heard, self.notes = game, heard, notes
        game.notes = notes

    def __deepcopy__(self, memo: object) -> "_Table":
        # OpenSpiel clones a state by deep-copying its attributes.
        return _Table(self.game.copy(), self.heard.copy(), self.notes.copy())

    def history(self, seat: int) -> str:
        for listener in range(self.game.seats):
            self.heard[listener] += "".join(
                f"{event.kind} {event.seat} {event.move or ''} "
                f"[{' '.join(str(card or '?') for card in event.cards)}]\n"
                for event in narrate(self.notes, listener)
                if event.move is not PASS or event.seat == listener
            )
        self.notes.clear()
        return self.heard[seat]


class SpiteState(pyspiel.State):  # type: ignore[misc]
    """Chance acts first: it picks the bytes of the seed, which fixes every shuffle."""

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
        state._table = _Table(position.copy(), [""] * position.seats, [])
        return state

    def move(self, action: int) -> Move:
        """What an action of the current player means."""
        return self._encoding.move(action, self.current_player())

    def current_player(self) -> int:
        if self._table is None:
            return int(pyspiel.PlayerId.CHANCE)
        game = self._table.game
        return int(pyspiel.PlayerId.TERMINAL) if game.result else game.to_act

    def is_terminal(self) -> bool:
        return self._table is not None and self._table.game.result is not None

    def returns(self) -> list[float]:
        result = self._table.game.result if self._table else None
        return payoffs(result.winner if result else None, self._encoding.seats)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return _BYTE_OUTCOMES.copy()

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpiteState":
        """A state that `player` cannot tell from this one."""
        twin: SpiteState = self.clone()
        if self._table:
            guess = self._table.game.view(player).sample(random.Random(sampler()))
            # The others' memories hold their true cards, so they start again from the guess.
            heard = [
                self._table.history(seat) if seat == player else "" for seat in range(guess.seats)
            ]
            twin._table, twin._seed = _Table(guess, heard, []), b""
        return twin

    def __str__(self) -> str:
        return diagram(self._table.game) if self._table else f"seed: {self._seed.hex()}"

    @property
    def _encoding(self) -> Encoding:
        encoding: Encoding = self.get_game().encoding
        return encoding

    def _legal_actions(self, player: int) -> list[int]:
        action = self._encoding.action
        legal = self._table.game.legal_moves() if self._table else ()
        return sorted([action(move, player) for move in legal])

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
            self._table = _Table(game, [""] * game.seats, notes)

    def _action_to_string(self, player: int, action: int) -> str:
        return f"seed byte {action}" if player < 0 else str(self._encoding.move(action, player))


class _Observer:
    def __init__(self, encoding: Encoding, perfect_recall: bool) -> None:
        self._encoding, self._perfect_recall = encoding, perfect_recall
        self.tensor = None if perfect_recall else np.zeros(encoding.size, np.float32)
        self.dict = {} if self.tensor is None else encoding.split(self.tensor)

    def set_from(self, state: SpiteState, player: int) -> None:
        if self.tensor is not None:
            table = state._table
            self.tensor[:] = self._encoding.observe(table.game.view(player)) if table else 0

    def string_from(self, state: SpiteState, player: int) -> str:
        if not (table := state._table):
            return f"you: p{player + 1}"
        history = table.history(player) if self._perfect_recall else ""
        return f"you: p{player + 1}\n{history}{diagram(table.game.view(player).as_game())}"


pyspiel.register_game(_GAME_TYPE, SpiteGame)
