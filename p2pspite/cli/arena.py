"""`p2pspite arena`: measure bots against each other."""

import argparse
import json
import re
import sys
import time
from contextlib import closing, redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path

from p2pspite.arena import report
from p2pspite.arena.games import Players, record_of
from p2pspite.arena.losses import keep_losses
from p2pspite.arena.match import GAMES, MAX_BOTS, MAX_GAMES, Match, new_seed
from p2pspite.arena.run import Run
from p2pspite.arena.sprt import Sprt
from p2pspite.arena.tally import BotTotals, Tally
from p2pspite.cli import flags
from p2pspite.cli.match_flags import add_match_flags, add_output, player_from
from p2pspite.common.errors import SpiteError, UsageError
from p2pspite.storage import home
from p2pspite.storage.local_record import SUFFIX
from p2pspite.system.confinement.walls import hole_at
from p2pspite.system.processes import as_typed
from p2pspite.system.signals import stopping_as_for_ctrl_c

SPRT_GAMES = 100_000


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "bots",
        nargs="+",
        metavar="BOT",
        help="one a seat: rook, rook:depth=3, v1/rook.py or cmd:PROGRAM; LABEL= may go first",
    )
    add(
        "--games",
        type=flags.whole(1, MAX_GAMES),
        metavar="N",
        help=f"games in all (default {GAMES}; with --sprt, at most {SPRT_GAMES})",
    )
    add_match_flags(parser, jobs=1)
    flags.add_plugins(parser)
    add_output(parser, None)
    add("--round-robin", action="store_true", help="play every pair, and rate the bots in Elo")
    add("--gauntlet", action="store_true", help="play the first bot against each of the others")
    add("--sprt", action="store_true", help="stop once it is known if the first bot is better")
    add(
        "--elo",
        nargs=2,
        type=flags.bounded(float, -400.0, 400.0, "a lead in Elo"),
        metavar=("LOW", "HIGH"),
        help=f"the leads that --sprt tells apart (default {Sprt().low:g} {Sprt().high:g})",
    )
    add(
        "--in-process",
        action="store_true",
        help="call plugins directly: quicker, and debuggers work, but a hang or exit is fatal",
    )
    add("--trace", type=Path, metavar="FILE", help="write every decision as JSON Lines")
    add("--records", type=Path, metavar="DIR", help="save every game in this folder")
    add(
        "--save",
        type=flags.whole(0, MAX_GAMES),
        metavar="GAME",
        help="play only this game of the --seed (the first is 0), and save it for `replay`",
    )
    add("--record", type=Path, metavar="FILE", help="where --save writes")


def run(args: argparse.Namespace) -> int:
    _check_flags(args)
    player, match = player_from(args), _match(args)
    if args.out:
        from p2pspite.arena import handout

        handout.check_folder(args.out)
    sprt = Sprt(*args.elo or ()) if args.sprt else None
    # A plugin that runs in this process may print, and standard output is for the results.
    with redirect_stdout(sys.stderr), stopping_as_for_ctrl_c():
        if args.save is None:
            whole = Run(match, sprt, args.trace, args.seed is None, args.records)
            whole.play(player, args.fresh)
            match, tally = whole.match, whole.tally
        else:
            tally = _save_game(match, args.save, args.record, args.trace)
    if args.json:
        print(json.dumps(report.results(match, tally, sprt)))
    else:
        print(report.summary(match, tally, sprt), flush=True)
        with suppress(SpiteError):  # a full disk costs only these
            if args.save is None and (paths := keep_losses(whole, args.records)):
                print(report.loss_notes(match, paths), flush=True)
        if args.records:
            print(_pointer_to_habits(match, args.records), flush=True)
    print(report.fault_notes(match, tally, args.rules, args.plugins), end="", file=sys.stderr)
    if args.json:
        flags.warn(report.cautions(match, tally) if tally.gaps or match.is_in_pairs else [])
    if args.out:
        index = handout.publish(match, tally, args.out, "Arena", args.jobs)
        print(f"\nTo hand out: {index}", file=sys.stderr if args.json else sys.stdout)
    return 0


def _pointer_to_habits(match: Match, folder: Path) -> str:
    command = as_typed(["p2pspite", "review", str(folder), "--player", match.bots[0].name])
    runs = {path.name.partition("-")[0] for path in folder.glob(f"*{SUFFIX}")}
    mixed = "\nThat folder has games of other runs, which would count." if len(runs) > 1 else ""
    return f"\nFor the first bot's habits: {command}{mixed}"


def _check_flags(args: argparse.Namespace) -> None:
    saving = args.save is not None
    mistakes = {
        "Name at least two bots, as in `p2pspite arena greedy random`.": len(args.bots) < 2,
        f"Name at most {MAX_BOTS} bots.": len(args.bots) > MAX_BOTS,
        "Choose --round-robin or --gauntlet, not both.": args.round_robin and args.gauntlet,
        "--save plays one game. Say where it goes with --record FILE.": saving and args.records,
        "--records takes a folder, and that is a file.": args.records and args.records.is_file(),
        "--sprt compares exactly two bots.": args.sprt and len(args.bots) != 2,
        "--elo sets the bounds of --sprt. Add --sprt.": args.elo and not args.sprt,
        "--elo takes the lower bound first, then a higher one.": (
            args.elo and args.elo[0] >= args.elo[1]
        ),
        "--save needs the --seed of the run, which its results show.": saving and args.seed is None,
        "--record says where --save writes. Add --save GAME.": args.record and not saving,
        "A cluster's workers are shared, so --scheduler cannot go with --in-process.": (
            args.scheduler and args.in_process
        ),
    }
    for advice, made in mistakes.items():
        if made:
            raise UsageError(advice)


def _match(args: argparse.Namespace) -> Match:
    rules = flags.rules_from(args)
    # These hold the deals, and may lie in a bot's own folder.
    outputs = [hole_at(path) for path in (args.trace, args.record, args.out) if path]
    outputs += [args.records.resolve() / f"*{SUFFIX}"] if args.records else []
    limits = flags.confinement_from(args)._replace(unread=tuple(map(str, outputs)))
    registry = flags.registry_from(args, limits._replace(trust=limits.trust or args.in_process))
    warned = len(registry.warnings)
    match = Match(
        tuple(replace(registry.resolve(spec), confinement=limits) for spec in args.bots),
        rules,
        args.games or (SPRT_GAMES if args.sprt else GAMES),
        new_seed() if args.seed is None else args.seed,
        args.round_robin,
        args.time_limit,
        args.in_process,
        gauntlet=args.gauntlet,
    )
    flags.warn(registry.warnings[warned:])
    match.check()
    if match.is_in_pairs and not (args.games or args.sprt):
        return replace(match, games=GAMES + -GAMES % match.games_in_a_cycle)
    return match


def _save_game(match: Match, number: int, path: Path | None, trace: Path | None) -> Tally:
    began = time.monotonic()
    with closing(Players(replace(match, traced=trace is not None))) as players:
        outcome = players.play(number, keeps_moves=True)
    if not path:
        names = re.sub(r"[^\w.+-]", "_", "-".join(match.names(number)))[:100]
        name = f"arena-{names}-{match.rules.extends}-{match.seed}-{number}{SUFFIX}"
        path = home.folder("records") / name
    record_of(match, number, outcome.moves).write(path)
    if trace:
        with home.writing(trace):
            trace.write_bytes(outcome.trace)
    print(f"Saved. Watch it with: {as_typed(['p2pspite', 'replay', str(path)])}")
    tally = Tally([BotTotals() for _ in match.bots])
    tally.add_deal([outcome])
    tally.seconds = time.monotonic() - began
    return tally
