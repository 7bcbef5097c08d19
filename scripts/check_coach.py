"""Hold the coach to its word, on fresh games of `planner` and `steady`.

python -m scripts.check_coach chances [--games N]    predicted and real rates, in tenths
python -m scripts.check_coach mistakes [--games N]   how many stand with another seed
"""

import argparse
import random
import statistics
import time
from collections import defaultdict

from p2pspite import Game, Kind, load_bot, load_rules
from p2pspite.engine.analysis import heights_of
from p2pspite.engine.chances import win_chance
from p2pspite.review.coach import judge_game
from p2pspite.review.recorded import Decision
from p2pspite.rules.house import PARTNERS, with_room_for
from p2pspite.rules.schema import PRESETS

ENOUGH_GAMES = 400
EVERY = 10  # of so many decisions, one is asked


def table(preset, seats, has_partners):
    rules = PARTNERS.set_in(load_rules(preset), "yes" if has_partners else "no")
    return with_room_for(rules, seats)


def played(rules, seats, seed, bot):
    game, decisions, n = Game(rules, seats, seed), [], 1
    bots = [bot(random.Random(f"{seed}/{seat}")) for seat in range(seats)]
    while not game.result:
        decisions.append(Decision(n, view := game.view(), move := bots[view.seat].choose(view)))
        game.apply(move)
        n += move.kind is not Kind.PASS
    return game.result.winners, decisions


def chances(rules, seats, seeds):
    tenths, planner = defaultdict(list), load_bot("planner")
    for seed in seeds:
        winners, decisions = played(rules, seats, seed, planner)
        firsts = {view.turn: heights_of(view) for _, view, _ in reversed(decisions)}
        for _, view, _ in decisions[seed % EVERY :: EVERY]:
            chance = win_chance(view, firsts[view.turn])
            tenths[min(9, int(10 * chance))].append((seed, chance, view.seat in winners))
    gaps = [
        f"{100 * statistics.mean(won - chance for _, chance, won in rows):+.0f}"
        if len({seed for seed, _, _ in rows}) >= ENOUGH_GAMES
        else "."
        for rows in (tenths[tenth] for tenth in range(10))
    ]
    print(f"{rules.extends}, {seats} seats, real less predicted: {' '.join(gaps)}", flush=True)


def mistakes(seeds):
    called = stood = 0
    seconds, steady = [], load_bot("steady")
    for seed in seeds:
        _, decisions = played("boxed", 2, seed, steady)
        began = time.process_time()
        first = list(judge_game(decisions, seed=1))
        seconds.append(time.process_time() - began)
        for one, other in zip(first, judge_game(decisions, seed=2), strict=True):
            called += one.is_mistake
            stood += one.is_mistake and other.is_mistake
    print(f"{stood} of {called} mistakes stand. A review takes {statistics.median(seconds):.1f} s.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["chances", "mistakes"])
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--rules", nargs="+", default=PRESETS)
    parser.add_argument("--seats", nargs="+", type=int, default=[2, 4])
    parser.add_argument("--partners", action="store_true")
    args = parser.parse_args()
    seeds = range(10**9, 10**9 + args.games)
    if args.what == "mistakes":
        mistakes(seeds)
        return
    for rules in args.rules:
        for seats in args.seats:
            chances(table(rules, seats, args.partners), seats, seeds)


if __name__ == "__main__":
    main()
