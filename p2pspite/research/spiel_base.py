"""What the two forms of the game for OpenSpiel share."""

from collections.abc import Sequence
from typing import Any

try:
    import numpy as np
    import pyspiel
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "p2pspite.openspiel needs OpenSpiel. Install it with `pip install open-spiel`.",
        name=error.name,
    ) from error

from p2pspite.research.encoding import Encoding, payoffs
from p2pspite.rules import Event, EventKind, Game, Move, Reason, Result, View, load_rules
from p2pspite.rules.cards import BY_FACE, FACE, Pile
from p2pspite.rules.position_text import diagram
from p2pspite.rules.ruleset import MAX_SEATS, MIN_SEATS

__all__ = ["NOBODY", "SpielGame", "SpielState", "game_type", "heard", "pyspiel"]

NOBODY = -1  # a listener with no seat. In a list of stories, theirs is the last.

_PARAMETERS: dict[str, Any] = {"players": 2, "rules": "boxed"}


def game_type(short_name: str, long_name: str) -> Any:
    return pyspiel.GameType(
        short_name=short_name,
        long_name=long_name,
        dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
        chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
        information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
        utility=pyspiel.GameType.Utility.ZERO_SUM,
        reward_model=pyspiel.GameType.RewardModel.TERMINAL,
        max_num_players=MAX_SEATS,
        min_num_players=MIN_SEATS,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_PARAMETERS,
    )


def heard(event: Event) -> str:
    cards = " ".join(str(card or "?") for card in event.cards)
    return f"{event.kind} {event.seat} {event.move or ''} [{cards}]\n"


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    """The base of both OpenSpiel games. It takes `players`, and `rules`: a preset or a file."""

    def __init__(self, kind: Any, chance_outcomes: int, params: dict[str, Any] | None) -> None:
        params = _PARAMETERS | (params or {})
        rules, seats = load_rules(params["rules"]), params["players"]
        self.encoding = Encoding(rules, seats)
        # A turn has its moves, its last move and the Spites out of turn; each has a window.
        spites = sum(rules.totals(seats)[card] for card in rules.faces if card.is_spite)
        longest_turn = (rules.moves_per_turn + 1 + spites) * (seats + 1)
        info = pyspiel.GameInfo(
            num_distinct_actions=len(self.encoding.moves),
            max_chance_outcomes=chance_outcomes,
            num_players=seats,
            min_utility=min(payoffs(Result(0, Reason.STACK, rules.partner_of(0, seats)), seats)),
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=min(rules.turn_limit * longest_turn, 2**29),
        )
        super().__init__(kind, info, params)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.get_parameters(),)

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "_Observer":
        if isinstance(kind, dict):  # OpenSpiel leaves the kind out when it wants the default
            kind, params = None, kind
        if params:
            raise ValueError(f"p2pspite takes no observation parameters, and was given {params}.")
        return _Observer(self.encoding, kind or pyspiel.IIGObservationType(perfect_recall=False))


class SpielState(pyspiel.State):  # type: ignore[misc]
    """The base of both OpenSpiel games' states."""

    def table(self) -> Game | None:
        """None until there are cards to see."""
        raise NotImplementedError

    def story(self, seat: int) -> str:
        """All that the seat has heard, a line for each event. NOBODY hears what is public."""
        raise NotImplementedError

    def move(self, action: int) -> Move:
        """What an action of the current player means."""
        return self._encoding.move(action, self.current_player())

    def is_terminal(self) -> bool:
        return (game := self.table()) is not None and game.result is not None

    def returns(self) -> list[float]:
        result = game.result if (game := self.table()) else None
        return payoffs(result, self._encoding.seats)

    @property
    def _encoding(self) -> Encoding:
        encoding: Encoding = self.get_game().encoding
        return encoding

    def _legal_actions(self, player: int) -> list[int]:
        action, game = self._encoding.action, self.table()
        return sorted([action(move, player) for move in game.legal_moves()]) if game else []


class _Observer:
    """Gives what is public, the hands that are asked for, or both.

    Perfect recall would fit in no tensor of a useful size, so only the string has it.
    """

    def __init__(self, encoding: Encoding, kind: Any) -> None:
        self._encoding, self._kind = encoding, kind
        self._is_own = kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        self._is_all = kind.private_info == pyspiel.PrivateInfoType.ALL_PLAYERS
        if kind.public_info:
            self.tensor = np.zeros(encoding.size, np.float32)
            self.dict = encoding.split(self.tensor)
        else:
            self.dict = {"hands": np.zeros(encoding.shapes["hands"], np.float32)}
            self.tensor = self.dict["hands"].reshape(-1)

    def set_from(self, state: SpielState, player: int) -> None:
        self.tensor.fill(0)
        if not (game := state.table()):
            return
        if self._kind.public_info:
            self.tensor[:] = self._encoding.observe(self._view(game, player))
        for row, seat in enumerate(self._holders(player)):
            counts = self.dict["hands"][row]
            counts[:] = np.bincount([c & FACE for c in game.hands[seat]], minlength=len(counts))

    def string_from(self, state: SpielState, player: int) -> str:
        lines = [f"you: p{player + 1}"] if self._is_own else []
        if game := state.table():
            if self._kind.perfect_recall:
                lines += [self._story(state, seat) for seat in self._holders(player) or [NOBODY]]
            if self._kind.public_info:
                lines.append(diagram(self._view(game, player).as_game()))
            if not (self._kind.public_info and self._is_own):
                lines += [f"p{s + 1} hand: {_faces(game.hands[s])}" for s in self._holders(player)]
        return "\n".join(filter(None, lines))

    def _view(self, game: Game, player: int) -> View:
        return game.view(player) if self._is_own else View.public(game)

    def _holders(self, player: int) -> Sequence[int]:
        return range(self._encoding.seats) if self._is_all else [player] if self._is_own else []

    def _story(self, state: SpielState, seat: int) -> str:
        story = state.story(seat).removesuffix("\n")
        if self._kind.public_info:
            return story
        private = f"{EventKind.DRAW} {seat} ", f"{EventKind.MOVE} {seat} pass "
        return "\n".join(line for line in story.splitlines() if line.startswith(private))


def _faces(pile: Pile) -> str:
    return " ".join(str(BY_FACE[card & FACE] or "?") for card in pile)
