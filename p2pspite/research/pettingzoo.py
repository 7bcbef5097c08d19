"""The game as a PettingZoo AEC environment with action masks."""

import operator
import random
from typing import Any, ClassVar

try:
    import numpy as np
    from gymnasium import spaces
    from pettingzoo import AECEnv
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "p2pspite.research.pettingzoo needs PettingZoo. Install it with `pip install pettingzoo`.",
        name=error.name,
    ) from error

from p2pspite.research.encoding import Encoding, payoffs
from p2pspite.rules import Game, Rules, load_rules
from p2pspite.rules.position_text import diagram

__all__ = ["env"]


def env(rules: Rules | str = "boxed", seats: int = 2, render_mode: str | None = None) -> Any:
    """An environment for a preset's name, a rule file or a loaded rule set."""
    # PettingZoo's wrapper that enforces the order of calls would take a third of the time.
    return SpiteEnv(rules, seats, render_mode)


class SpiteEnv(AECEnv):  # type: ignore[misc]
    """The game as a PettingZoo environment.

    Agent `player_N` has seat N. An illegal action raises IllegalMove and changes nothing.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "p2pspite_v1",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(self, rules: Rules | str, seats: int, render_mode: str | None) -> None:
        super().__init__()
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"render_mode must be None, 'ansi' or 'human', not {render_mode!r}.")
        self.render_mode = render_mode
        self.encoding = Encoding(rules if isinstance(rules, Rules) else load_rules(rules), seats)
        self.possible_agents = [f"player_{seat}" for seat in range(seats)]
        actions, cards = len(self.encoding.moves), sum(self.encoding.rules.totals(seats))
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, cards, (self.encoding.size,), np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._deals = random.Random()
        self._game: Game | None = None

    @property
    def game(self) -> Game:
        if self._game is None:
            raise AssertionError("reset() needs to be called before anything else.")
        return self._game

    @game.setter
    def game(self, game: Game) -> None:
        self._game = game

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """A seed gives the deal of `Game(seed=seed)`, and fixes the deals of later resets."""
        if seed is None:
            seed = self._deals.getrandbits(64)
        else:
            self._deals.seed(seed := operator.index(seed))
        self.game = Game(self.encoding.rules, self.encoding.seats, seed)
        self.agents = self.possible_agents.copy()
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._follow_game()

    def observe(self, agent: str) -> dict[str, Any]:
        game, seat, encoding = self.game, self.possible_agents.index(agent), self.encoding
        mask = encoding.mask_for(game.legal_moves() if seat == game.to_act else (), seat)
        return {"observation": encoding.seen_in(game, seat), "action_mask": mask}

    def step(self, action: Any) -> None:
        if (game := self.game).result:
            if self.agents:
                self._was_dead_step(action)
            return
        if isinstance(action, np.ndarray) and action.size == 1:
            action = action.item()
        game.apply(self.encoding.move(action, game.to_act))
        self._follow_game()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """Every card, the hidden ones too."""
        if self.render_mode == "human":
            print(diagram(self.game), end="\n\n")
        return diagram(self.game) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""

    def _follow_game(self) -> None:
        game = self.game
        self.agent_selection = self.possible_agents[game.to_act]
        if result := game.result:
            self.terminations = dict.fromkeys(self.agents, True)
            self.rewards = dict(zip(self.agents, payoffs(result, game.seats), strict=True))
            self.infos = {agent: result.to_dict() for agent in self.agents}
            self._accumulate_rewards()
