"""How often the arena's statistics are right, in runs where the truth is known."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

from p2pspite.arena.elo import expected_score, ratings
from p2pspite.arena.intervals import win_rate
from p2pspite.arena.match import Match
from p2pspite.arena.tally import BotTotals, Tally
from p2pspite.arena.workers import play_here
from p2pspite.bots.registry import load_bots
from p2pspite.rules.rulefile import extend


def wins_in_a_deal(rng, chance, luck, seats=2):
    """With probability `luck` the cards decide the deal, and each bot wins once."""
    if rng.random() < luck:
        return 1
    return sum(rng.random() < chance for _ in range(seats))


def modelled(rng, deals, truth, luck, seats=2):
    """Scores for a bot whose true win rate is `truth`."""
    chance = (truth - luck / seats) / (1 - luck)
    return Counter((wins_in_a_deal(rng, chance, luck, seats), seats) for _ in range(deals))


def interval_coverage(rng, runs, deals, truth, luck, seats=2):
    rates = (win_rate(modelled(rng, deals, truth, luck, seats)) for _ in range(runs))
    return sum(rate.low <= truth <= rate.high for rate in rates) / runs


def elo_coverage(rng, runs, deals, elos, luck):
    """`elos` must have the mean 0."""
    covered = 0
    for _ in range(runs):
        pairs = {
            (a, b): modelled(rng, deals, expected_score(elos[a] - elos[b]), luck)
            for a, b in combinations(range(len(elos)), 2)
        }
        found = zip(ratings(len(elos), pairs), elos, strict=True)
        covered += sum(abs(rating.elo - truth) <= rating.error for rating, truth in found)
    return covered / runs / len(elos)


def sprt_accuracy(rng, runs, sprt, elo, luck):
    """The share of right verdicts, when the true lead is one of the test's two bounds."""
    right = 0
    for _ in range(runs):
        scores = Counter()
        while (verdict := sprt.verdict(scores)) == "undecided":
            scores += modelled(rng, 1, expected_score(elo), luck)
        right += (verdict == "better") == (elo == sprt.high)
    return right / runs


def real_coverage(runs, deals, seats):
    bots = (load_bots().get("random"),) * seats
    match = Match(bots, extend({"stack_size": 1}), deals * seats, 0)
    covered = 0
    for seed in range(runs):
        tally = Tally([BotTotals() for _ in bots])
        outcomes = list(play_here(replace(match, seed=seed), range(match.games)))
        for start in range(0, match.games, seats):
            tally.add_deal(outcomes[start : start + seats])
        rate = win_rate(tally.wins_of(0))
        covered += rate.low <= (1 - tally.draws / tally.games) / seats <= rate.high
    return covered / runs
