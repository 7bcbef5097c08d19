"""OpenSpiel's Python ISMCTS, with random rollouts, as a plugin bot for the preset rule sets."""

import time

import numpy as np
import pyspiel
from open_spiel.python.algorithms.ismcts import ISMCTSBot
from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator

from p2pspite import Bot, hookimpl
from p2pspite.openspiel import SpiteState

SECONDS = 0.04  # of CPU for each decision that is not forced: no less than `search` averages


class Ismcts(Bot):
    game = None

    def choose(self, view):
        if len(view.legal) == 1:
            return view.legal[0]
        if self.game is None:
            params = {"rules": view.rules.name, "players": len(view.players)}
            self.game = pyspiel.load_game("p2pspite", params)
        deadline = time.process_time() + SECONDS
        random = np.random.RandomState(self.rng.getrandbits(32))
        evaluator = RandomRolloutEvaluator(random_state=random)
        bot = ISMCTSBot(self.game, evaluator, uct_c=2, max_simulations=2, random_state=random)
        state = SpiteState.of(self.game, view.sample(self.rng))
        # It counts simulations, not time, so the search is started and then kept going.
        bot.run_search(state)
        while time.process_time() < deadline:
            bot.run_simulation(bot.sample_root_state(state))
        actions, chances = zip(*bot.get_final_policy(state, bot.lookup_node(state)), strict=True)
        return state.move(random.choice(actions, p=chances))


@hookimpl
def p2pspite_bots():
    return {"ismcts": Ismcts}
