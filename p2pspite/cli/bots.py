"""`p2pspite bots`: list the bots, start a new one, check one, or tune one."""

import argparse
import json
from pathlib import Path

from p2pspite.bots.api import TIME_LIMIT
from p2pspite.bots.faults import log_path
from p2pspite.bots.registry import Registry
from p2pspite.cli import flags, tune
from p2pspite.common.errors import UsageError
from p2pspite.rules import Phase
from p2pspite.rules.native import is_compiled


def configure(parser: argparse.ArgumentParser) -> None:
    flags.add_plugins(parser)
    parser.add_argument("--json", action="store_true", help=(as_json := "print JSON"))
    parser.set_defaults(more_plugins=[])
    actions = parser.add_subparsers(dest="action", title="with none of these, lists the bots")
    new = actions.add_parser("new", help="write a working bot and its tests in ./NAME/")
    new.add_argument("name", metavar="NAME")
    check = actions.add_parser("check", help="look for a bot's faults, in every kind of game")
    check.add_argument("name", metavar="BOT", help="a name or a spec")
    check.add_argument(
        "--seed", type=flags.whole(0, 2**64 - 1), default=1, metavar="N", help="try other deals"
    )
    flags.add_time_limit(check, TIME_LIMIT)
    tune.configure(tuner := actions.add_parser("tune", help="search for a bot's best settings"))
    # These two may come before the action or after it.
    for each in (check, tuner):
        flags.add_plugins(each, dest="more_plugins")
        each.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help=as_json)


def run(args: argparse.Namespace) -> int:
    args.plugins = args.plugins + args.more_plugins
    registry = flags.registry_from(args)
    actions = {None: _list, "new": _new, "check": _check, "tune": tune.run}
    return actions[args.action](args, registry)


def _list(args: argparse.Namespace, registry: Registry) -> int:
    bots = registry.entries.values()
    if args.json:
        print(json.dumps([{"name": bot.name, "source": bot.source} for bot in bots]))
        return 0
    width = max(map(len, registry.entries))
    for bot in bots:
        print(f"{bot.name:<{width}}  {bot.source}")
    print(f"\nThe rules core is {'compiled' if is_compiled() else 'plain Python'}.")
    print("Start your own with: p2pspite bots new NAME")
    return 0


def _new(args: argparse.Namespace, registry: Registry) -> int:
    from p2pspite.bots.scaffold import write_project

    name = args.name
    if holder := registry.find(name):
        raise UsageError(f"The name `{holder.name}` is taken ({holder.source}). Choose another.")
    code = write_project(name, Path())
    if args.json:
        print(json.dumps({"name": name, "source": str(code)}))
        return 0
    print(f"Your bot is in {code}. Try:")
    for command in (f"bots check ./{name}", f"arena ./{name} greedy", f"play --bot ./{name}"):
        print(f"  p2pspite {command}")
    return 0


def _check(args: argparse.Namespace, registry: Registry) -> int:
    from p2pspite.arena.check import check_bot
    from p2pspite.arena.report import command_for
    from p2pspite.bots.confinement import gaps_in_words

    entry = registry.resolve(args.name)
    if not args.json:
        print(f"Checking {entry.name} with every preset and number of seats...", flush=True)
    found = check_bot(entry, registry, args.seed, args.time_limit)
    phases = [str(phase) for phase in Phase if phase in found.phases]
    problems = [
        {
            "kind": kind,
            "summary": summary,
            "command": command_for(match, game, match.rules.name, args.plugins),
        }
        for kind, summary, match, game in found.problems
    ]
    flags.warn([gaps_in_words(found.gaps)] if found.gaps else [])
    if args.json:
        fields = {"name": entry.name, "games": found.games, "phases": phases, "problems": problems}
        print(json.dumps(fields | {"confined": not (entry.confinement.trust or found.gaps)}))
        return 1 if problems else 0
    print(f"Games: {found.games} ({found.cut_short} cut short). Phases met: {', '.join(phases)}.")
    if found.moves:
        mean, slowest = 1000 * found.seconds / found.moves, 1000 * found.slowest
        print(f"Moves: {found.moves}, taking {mean:.3f} ms each and at most {slowest:.1f} ms.")
    for problem in problems:
        print(f"\n{problem['kind'].capitalize()}: {entry.name} {problem['summary']}")
        print(f"  Reproduce: {problem['command']}")
    if not problems:
        print("No problems found.")
    if log_path(entry.name).exists():
        print(f"\nTracebacks and anything it printed: {log_path(entry.name)}")
    return 1 if problems else 0
