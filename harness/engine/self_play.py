"""Games of the engine against itself, as positions and the chances that they led to."""

import random
from array import array
from typing import NamedTuple

from p2pspite import Game, Phase, load_rules
from p2pspite.engine.judge import WON, Judge, card_worth, chance_of, first_guess
from p2pspite.engine.pieces import Pieces
from p2pspite.engine.plans import Effort, best_of, is_urgent, plans_from
from p2pspite.engine.playouts import malice_on_leader
from p2pspite.engine.spot import passed, spot_in
from p2pspite.engine.unseen import Unseen
from p2pspite.rules.moves import PASS

TABLES = {
    "covered-duel": [("boxed", 2)],
    "covered-crowd": [("boxed", 3), ("boxed", 4), ("boxed", 4), ("boxed", 5)],
    "free-duel": [("twelves", 2), ("twelves", 2), ("classic", 2)],
    "free-crowd": [("twelves", 3), ("twelves", 4), ("classic", 4), ("twelves", 6), ("classic", 3)],
}
EFFORT, WIDE = Effort(positions=50, finalists=1), Effort(positions=50, finalists=2)
WIDE.weighs_all = True
LAMBDA = 0.8  # how much of a target comes from what follows the seat's next plan
WANDERING = 0.08  # the share of plans that are picked with much noise, to see what comes of them
ONLOOKING = 0.08  # the share of plans before which another seat's standing is noted
MOST_TURNS = 400


class Samples(NamedTuple):
    features: array
    sizes: array
    guesses: array
    worths: array
    targets: array


def play(family, network, seed, size):
    """At least `size` samples."""
    rng = random.Random(seed)
    samples, kept = Samples(*map(array, "hhfff")), {}
    while len(samples.sizes) < size:
        name, seats = rng.choice(TABLES[family])
        if name not in kept or kept[name].count > 300_000:
            kept[name] = Pieces(load_rules(name), network)
        _play_game(Game(name, seats, rng.getrandbits(64)), kept[name], rng, samples)
    return samples


def _play_game(game, pieces, rng, samples):
    # For each seat and plan: its place in the samples, its chance, and that of the best plan.
    trails = [[] for _ in game.playing]
    turn, steps = 0, []

    def note(seat, judge, plan, best):
        if plan.odds < WON:
            trails[seat].append((len(samples.sizes), chance_of(plan.odds), chance_of(best.odds)))
            samples.features.extend(features := judge.describe(plan))
            samples.sizes.append(len(features))
            samples.guesses.append(first_guess(plan))
            samples.worths.append(card_worth(plan))
            samples.targets.append(0)

    while not game.result and game.turn < MOST_TURNS:
        seat = game.to_act
        if game.turn != turn:
            turn, steps, unseen = game.turn, [], Unseen(game, game.active)
            first = pieces.builds([len(pile) for pile in game.builds])
        if game.phase is Phase.MALICE:
            game.apply(malice_on_leader(game))
            continue
        if game.phase is Phase.PLAY and steps:
            if (move := steps.pop().move_in(game)) in game.legal_moves():
                game.apply(move)
                continue
            steps = []
        start, judge = spot_in(pieces, game, seat), Judge(pieces, game, unseen, first)
        if game.phase is Phase.REACT and not is_urgent(pieces, start):
            game.apply(PASS)
            continue
        if game.phase is Phase.PLAY and rng.random() < ONLOOKING:
            other = rng.choice(start.rivals).seat
            theirs = Judge(pieces, game, unseen, first)
            theirs.judge(standing := passed(spot_in(pieces, game, other)))
            note(other, theirs, standing, standing)
        plans = plans_from(start, judge, EFFORT)
        plan = best = best_of(plans)
        if rng.random() < (WANDERING if game.phase is Phase.PLAY else 3 * WANDERING):
            spread = card_worth(best) / 2
            plan = max(plans_from(start, judge, WIDE), key=lambda p: p.odds + rng.gauss(0, spread))
        note(seat, judge, plan, best)
        if game.phase is Phase.PLAY:
            steps = plan.path()[::-1]
        else:
            game.apply(move := plan.move_in(game))
            steps = steps if move is PASS else []
    for seat, trail in enumerate(trails):
        target = float(bool(game.result) and game.result.winner == seat)
        for place, chance, best in reversed(trail):
            samples.targets[place] = target
            target = min(max(best + LAMBDA * (target - chance), 0), 1)
