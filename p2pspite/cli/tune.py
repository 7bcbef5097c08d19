"""`p2pspite bots tune`: search for a bot's best settings."""

import argparse
import json
import sys

from p2pspite.arena.intervals import Rate
from p2pspite.arena.match import MAX_GAMES, Match, new_seed
from p2pspite.arena.tuning import FEWEST_GAMES, GAMES, Param, Tuning, Verdict, spec_with
from p2pspite.bots.confinement import gaps_in_words
from p2pspite.bots.entry import BotEntry
from p2pspite.bots.faults import log_path
from p2pspite.bots.registry import Registry
from p2pspite.cli import flags
from p2pspite.cli.match_flags import add_match_flags, player_from
from p2pspite.common.errors import UsageError
from p2pspite.common.text import clean, count
from p2pspite.system.signals import stopping_as_for_ctrl_c


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="BOT", help="a name or a spec")
    about = "a keyword of its __init__, and where to search; this may repeat"
    add("--param", action="append", required=True, metavar="NAME=LOW..HIGH", help=about)
    add("--against", metavar="BOT", help="its rival (default: the bot as it is)")
    games, about = flags.whole(FEWEST_GAMES, MAX_GAMES), f"games in all (default {GAMES})"
    add("--games", type=games, default=GAMES, metavar="N", help=about)
    add_match_flags(parser, jobs=1)


def run(args: argparse.Namespace, registry: Registry) -> int:
    bot = registry.resolve(args.name)
    if bot.command:
        raise UsageError("A `cmd:` bot has no settings to tune. Only a plugin's can be set.")
    params = _params(args.param, bot, registry)
    rival = registry.resolve(args.against) if args.against else bot
    if (rules := flags.rules_from(args)).partners:
        raise UsageError("Tuning plays games of two. Choose rules with no partners.")
    seed = new_seed() if args.seed is None else args.seed
    match = Match((bot, rival), rules, args.games, seed, time_limit=args.time_limit)
    tuning = Tuning(match, params, player_from(args), lambda line: print(line, file=sys.stderr))
    with stopping_as_for_ctrl_c():
        verdict = tuning.run(any_seed=args.seed is None, fresh=args.fresh)
    flags.warn(_cautions(tuning))
    print(_as_json(verdict, tuning) if args.json else _in_words(verdict, tuning.match))
    return 0


def _params(texts: list[str], bot: BotEntry, registry: Registry) -> list[Param]:
    params = [Param.read(text) for text in texts]
    if len({param.name for param in params}) < len(params):
        raise UsageError("Give each setting one --param.")
    registry.resolve(spec_with(bot.spec or bot.name, {param.name: 0 for param in params}))
    fractions = registry.fractional_settings(bot)
    return [p._replace(is_whole=p.is_whole and p.name not in fractions) for p in params]


def _cautions(tuning: Tuning) -> list[str]:
    (rival, *trials), (bot, other) = tuning.tally.bots, tuning.match.bots
    found = [gaps_in_words(tuning.tally.gaps)] if tuning.tally.gaps else []
    for name, totals in ((bot.name, trials), (other.name, [rival])):
        if faulty := [each for each in totals if each.faults]:
            lost = count(sum(each.faults for each in faulty), "game")
            first = f"First it {faulty[0].first_fault}"
            found.append(f"{name} lost {lost} by faults. {first}. See {log_path(name)}")
    return found


def _as_json(verdict: Verdict, tuning: Tuning) -> str:
    best, rate, untuned, is_gain, trials = verdict
    fields = {"best": best, "win_rate": rate.rate, "interval": [rate.low, rate.high]}
    more = {"games": rate.games, "gain": is_gain, "trials": trials, "seed": tuning.match.seed}
    more["faults"] = sum(each.faults for each in tuning.tally.bots)
    return json.dumps(fields | more | {"untuned_win_rate": untuned and untuned.rate})


def _in_words(verdict: Verdict, match: Match) -> str:
    def share(rate: Rate) -> str:
        return f"{rate.rate:.1%} ({rate.low:.1%} to {rate.high:.1%})"

    best, rate, untuned, is_gain, trials = verdict
    rival = match.bots[1].name if untuned else "the bot as it is"
    lines = [
        f"The best after {trials} trials, with seed {match.seed}: {clean(best, 2000)}",
        f"In {rate.games} games of fresh deals against {rival}, it scored {share(rate)}.",
        *([f"The bot as it is scored {share(untuned)} in the same games."] if untuned else []),
        "That is a gain." if is_gain else "That shows no gain. More --games may find a small one.",
    ]
    return "\n".join(lines)
