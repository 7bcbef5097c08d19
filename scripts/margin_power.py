"""How many games the margin and the win rate each need to tell two close bots apart.

    uv run python -m scripts.margin_power [--games N]

It plays `greedy` against a copy that is sometimes careless. From those deals it draws many runs of
each length, and finds the length at which 80% of them have an interval that favours `greedy`.
"""

import argparse
import random
from itertools import islice

from p2pspite import load_rules
from p2pspite.arena.intervals import margin, win_rate
from p2pspite.arena.match import Match
from p2pspite.arena.tally import BotTotals, Tally
from p2pspite.arena.workers import play_here
from p2pspite.bots.builtin.greedy import Greedy
from p2pspite.bots.entry import BotEntry
from p2pspite.bots.plugins import GIVEN_CLASS

POWER = 0.8
RUNS = 400


class Careless(Greedy):
    """One time in forty, it makes any legal move."""

    def choose(self, view):
        return self.rng.choice(view.legal) if self.rng.random() < 1 / 40 else super().choose(view)


def measures(deals):
    tally = Tally([BotTotals(), BotTotals()])
    for deal in deals:
        tally.add_deal(deal)
    scores = tally.wins_of(0)
    return win_rate(scores), margin(tally.bots[0], scores, 1, 100)


def games_needed(deals, is_clear, rng):
    low, high = 5, 2000
    while high > 1.04 * low + 1:
        size = round((low * high) ** 0.5)
        clear = sum(is_clear(*measures(rng.choices(deals, k=size))) for _ in range(RUNS))
        low, high = (low, size) if clear >= POWER * RUNS else (size, high)
    return 2 * high


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=6000)
    games, rng = parser.parse_args().games, random.Random(1)
    bots = tuple(BotEntry("", GIVEN_CLASS, False, "", given=bot) for bot in (Greedy, Careless))
    for rules in ("boxed", "twelves"):
        outcomes = play_here(Match(bots, load_rules(rules), games, 1), range(games))
        deals = [list(islice(outcomes, 2)) for _ in range(games // 2)]
        rate, lead = measures(deals)
        by_wins = games_needed(deals, lambda rate, _: rate.low > 0.5, rng)
        by_margin = games_needed(deals, lambda _, lead: lead.low > 0, rng)
        print(
            f"{rules}: wins {rate.rate:.1%}, margin {lead.mean:+.2f}. Games needed: "
            f"{by_wins} by the win rate, {by_margin} by the margin.",
            flush=True,
        )


if __name__ == "__main__":
    main()
