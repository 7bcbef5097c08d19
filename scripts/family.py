"""What partners and stacks of one's own size come to among the built-in bots.

python -m scripts.family partners [--games N]   a pair of planner against other pairs
python -m scripts.family stacks [--games N]     greedy against planner, with the advised sizes
"""

import argparse
import random
from collections import Counter

from harness.bots.loner import Loner
from p2pspite import Game, load_bot, load_rules
from p2pspite.engine.handicap import Showing, even_sizes
from p2pspite.rules.house import PARTNERS
from p2pspite.rules.schema import PRESETS

MATCH = 3  # games, before the advice
AFTER = 10  # games with it


def played(rules, makers, seed, stacks=None):
    """Both seatings meet each deal. Gives the game, and the first bot's seat."""
    turned = seed % 2
    makers, stacks = (each and each[turned:] + each[:turned] for each in (makers, stacks))
    game = Game(rules, len(makers), seed // 2, stacks)
    bots = [make(random.Random(f"{seed}/{seat}")) for seat, make in enumerate(makers)]
    while not game.result:
        game.apply(bots[game.to_act].choose(game.view()))
    return game, turned


def points(game, seat):
    return (seat in game.result.winners) if game.result.winners else 0.5


def partners(preset, games):
    rules, planner = PARTNERS.set_in(load_rules(preset), "yes"), load_bot("planner")
    for name, other in (("greedy", load_bot("greedy")), ("one that ignores its partner", Loner)):
        won = sum(points(*played(rules, [planner, other] * 2, seed)) for seed in range(games))
        print(f"{preset}: planner takes {won / games:.1%} against {name}", flush=True)


def stacks(preset, games):
    rules, bots = load_rules(preset), [load_bot("greedy"), load_bot("planner")]
    usual, seeds = rules.stack_for(2), iter(range(10**9))
    before = after = 0
    advised = Counter()
    for _ in range(matches := max(games // AFTER, 1)):
        record = []
        for _ in range(MATCH):
            game, seat = played(rules, bots, next(seeds))
            record.append([Showing(usual, len(game.stacks[n])) for n in (seat, 1 - seat)])
            before += points(game, seat)
        sizes = even_sizes(rules, record, [usual] * 2)
        advised[tuple(sizes)] += 1
        if sizes:
            after += sum(points(*played(rules, bots, next(seeds), sizes)) for _ in range(AFTER))
    evened = matches - advised[()]
    then = f", and then {after / AFTER / evened:.1%}" if evened else ""
    print(f"{preset}: greedy takes {before / matches / MATCH:.1%}{then}")
    print("  advised:", ", ".join(f"{each or 'nothing'} {n}" for each, n in advised.most_common()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["partners", "stacks"])
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--rules", nargs="+", default=PRESETS)
    args = parser.parse_args()
    for preset in args.rules:
        {"partners": partners, "stacks": stacks}[args.what](preset, args.games)
