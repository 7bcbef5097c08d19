"""Play this copy's `search` against that of another install, such as the last release.

    python -m scripts.lockstep OTHER_PYTHON --rules boxed --seats 2 --games 400 --seed 1

A seed gives the same deal in both, so each keeps its own game, and only the moves pass between.
"""

import argparse
import random
import statistics
import subprocess
import time
from collections import Counter

from p2pspite import Game, Move, load_bot
from p2pspite.arena.intervals import Z95, win_rate
from p2pspite.rules.state import stack_lead

OTHER = """
import random, sys, time
from p2pspite import Game, Move
from p2pspite.bots.builtin import p2pspite_bots

make = p2pspite_bots()[sys.argv[1]]
for line in sys.stdin:
    word, _, rest = line.strip().partition(" ")
    if word == "deal":
        rules, seats, seed = rest.split()
        game = Game(rules, int(seats), int(seed))
        bots = [make(random.Random(f"{seed}/{n}")) for n in range(int(seats))]
    elif word == "move":
        game.apply(Move.parse(rest))
    else:
        view, began = game.view(), time.process_time()
        move = bots[view.seat].choose(view)
        print(time.process_time() - began, move, flush=True)
"""


def play(other, name, rules, seats, seed, own_seat, times):
    """Gives whether this copy won, and its lead in stack cards."""
    game, bot = Game(rules, seats, seed), load_bot(name)(random.Random(f"{seed}/own"))
    print("deal", rules, seats, seed, file=other.stdin)
    while not game.result:
        if game.to_act == own_seat:
            view, began = game.view(), time.process_time()
            move = bot.choose(view)
            times["own"].append(time.process_time() - began)
        else:
            print("choose", file=other.stdin, flush=True)
            seconds, text = other.stdout.readline().split(maxsplit=1)
            move = Move.parse(text)
            times["other"].append(float(seconds))
        game.apply(move)
        print("move", move, file=other.stdin)
    return game.result.winner == own_seat, stack_lead(game, own_seat) / (seats - 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("python", help="the interpreter of the other install")
    parser.add_argument("--bot", default="search", help="the built-in bot that both sides play")
    parser.add_argument("--rules", default="boxed")
    parser.add_argument("--seats", type=int, default=2)
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    deals, scores, times = random.Random(args.seed), Counter(), {"own": [], "other": []}
    margins = []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([args.python, "-I", "-c", OTHER, args.bot], **pipes) as other:
        for _ in range(args.games // args.seats):
            table = args.bot, args.rules, args.seats, deals.getrandbits(63)
            games = [play(other, *table, seat, times) for seat in range(args.seats)]
            scores[sum(won for won, _ in games), args.seats] += 1
            margins.append(statistics.mean(lead for _, lead in games))
    rate, reach = win_rate(scores), Z95 * statistics.stdev(margins) / len(margins) ** 0.5
    own, theirs = (1000 * sum(each) / len(each) for each in times.values())
    print(
        f"{rate.wins} of {rate.games}: {rate.rate:.1%}, from {rate.low:.1%} to {rate.high:.1%}. "
        f"Margin: {statistics.mean(margins):+.2f} ±{reach:.2f}. "
        f"CPU time a move: {own:.1f} ms against {theirs:.1f} ms."
    )


if __name__ == "__main__":
    main()
