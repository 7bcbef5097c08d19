"""The game as a Gymnasium environment: one seat learns, and a bot plays each of the others."""

import os
import random
from typing import Any

try:
    import gymnasium
    import numpy as np
    from gymnasium import spaces
    from numpy.typing import NDArray
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "p2pspite.gymnasium needs Gymnasium. Install it with `pip install gymnasium`.",
        name=error.name,
    ) from error

from p2pspite.bots.api import Bot
from p2pspite.bots.guard import fallback
from p2pspite.bots.hook import listens
from p2pspite.bots.makers import BotMaker, PluginPaths, load_bot
from p2pspite.research.compact import CompactActions
from p2pspite.research.encoding import Array, Encoding, mask_of, payoffs
from p2pspite.rules import Game, IllegalMove, Move, Rules, View, load_rules
from p2pspite.rules.events import narrate
from p2pspite.rules.position_text import diagram
from p2pspite.rules.state import stack_lead

_MOST_DEALS = 1000
_CHOICES = {
    "reward": ("win", "stack"),
    "actions": ("full", "compact"),
    "render_mode": (None, "ansi"),
}


class SoloEnv(gymnasium.Env[Array, np.int64]):
    """A Gymnasium environment in which one seat learns against bots.

    An episode is a game, from a seat picked at random. `view` is what that seat knows now.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012 - Gymnasium's own form
    view: View

    def __init__(
        self,
        opponent: str | os.PathLike[str] | type[Bot] | BotMaker = "greedy",
        rules: Rules | str | os.PathLike[str] = "boxed",
        seats: int = 2,
        reward: str = "win",
        actions: str = "full",
        plugins: PluginPaths = (),
        render_mode: str | None = None,
    ) -> None:
        for (name, allowed), given in zip(
            _CHOICES.items(), (reward, actions, render_mode), strict=True
        ):
            if given not in allowed:
                raise ValueError(
                    f"`{name}` must be {allowed[0]!r} or {allowed[1]!r}, not {given!r}."
                )
        rules = rules if isinstance(rules, Rules) else load_rules(rules)
        self.encoding, self.render_mode = Encoding(rules, seats), render_mode
        self._make = opponent if callable(opponent) else load_bot(opponent, plugins)
        self._pays_for_stack = reward == "stack"
        compact = CompactActions(rules, seats) if actions == "compact" else None
        self._numbering = compact or self.encoding
        self._size = len(compact.names if compact else self.encoding.moves)
        self.action_space = spaces.Discrete(self._size)
        cards = sum(rules.totals(seats))
        self.observation_space = spaces.Box(0, cards, (self.encoding.size,), np.float32)
        self.legal: dict[int, Move] = {}
        self._game: Game | None = None
        self._bots: dict[int, Bot] = {}
        self._seat = self._lead = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        rng, seats = random.Random(self.np_random.bytes(16)), self.encoding.seats
        # A game can end before this seat has had a say.
        for _ in range(_MOST_DEALS):
            self._game = game = Game(self.encoding.rules, seats, rng.getrandbits(64))
            self._seat, self._lead, self._bots = rng.randrange(seats), 0, {}
            for seat in set(range(seats)) - {self._seat}:
                self._bots[seat] = self._make(random.Random(rng.getrandbits(64)))
            observation, info = self._play_others(game)
            if not game.result:
                return observation, info
        raise ValueError("Under these rules the game ends before this seat can move.")

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """An action that the mask rules out gets the first legal move that is no Spite."""
        if not (game := self._game) or game.result:
            raise gymnasium.error.ResetNeeded("There is no game in play. Call reset().")
        number = np.asarray(action)
        if number.size != 1 or number.dtype.kind not in "iu" or not 0 <= number.item() < self._size:
            raise IllegalMove(
                f"An action is a whole number from 0 to {self._size - 1}, not {action!r}."
            )
        move = self.legal.get(number.item())
        self._apply(game, move or fallback(self.view))
        observation, info = self._play_others(game)
        info["illegal_action"] = move is None
        before, self._lead = self._lead, stack_lead(game, self._seat)
        if result := game.result:
            info |= {"is_success": self._seat in result.winners, "reason": str(result.reason)}
        gain = (self._lead - before) / len(game.hot.rivals[self._seat])
        reward = gain if self._pays_for_stack else payoffs(result, game.seats)[self._seat]
        return observation, reward, game.result is not None, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        return mask_of(self.legal, self._size).view(np.bool_)

    def render(self) -> Any:
        """What the seat can see, as text."""
        return diagram(self.view.as_game()) if self.render_mode and self._game else None

    def close(self) -> None:
        self._game, self._bots = None, {}

    def _play_others(self, game: Game) -> tuple[Array, dict[str, Any]]:
        while not game.result and game.to_act != self._seat:
            self._apply(game, self._bots[game.to_act].choose(game.view()))
        self.view = game.view(self._seat)
        self.legal = self._numbering.legal(self.view)
        info = {"action_mask": mask_of(self.legal, self._size), "seat": self._seat}
        return self.encoding.observe(self.view), info

    def _apply(self, game: Game, move: Move) -> None:
        game.notes = []
        game.apply(move)
        for seat, bot in self._bots.items():
            for event in narrate(game.notes, seat) if listens(type(bot)) else ():
                bot.observe(event)


# With no wrapper round it, `action_masks` can be called on what `gymnasium.make` gives.
gymnasium.register(
    "p2pspite/Spite-v0", "p2pspite.gymnasium:SoloEnv", order_enforce=False, disable_env_checker=True
)
