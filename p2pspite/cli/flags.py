"""Flags that several commands share."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from p2pspite.common.errors import UsageError

if TYPE_CHECKING:
    from p2pspite.bots.entry import Confinement
    from p2pspite.bots.registry import Registry
    from p2pspite.protocol.wire.lineup import Lineup
    from p2pspite.rules import Rules

_Number = TypeVar("_Number", int, float)


def add_guest_port(parser: argparse.ArgumentParser) -> None:
    about = "the port that phones use, if it is free (default 7748)"
    parser.add_argument("--guest-port", type=whole(1, 65535), default=0, metavar="N", help=about)


def add_plugins(parser: argparse.ArgumentParser, dest: str = "plugins") -> None:
    parser.add_argument(
        "--plugins",
        dest=dest,
        action="append",
        type=Path,
        default=[],
        metavar="PATH",
        help="load bots from this file or folder (may repeat)",
    )
    add_limits(parser, f"{dest}_allow")


def add_limits(parser: argparse.ArgumentParser, allowed: str = "plugins_allow") -> None:
    """Those of a plugin's or a program's process."""
    add = partial(parser.add_argument, default=argparse.SUPPRESS)
    about = "the time that a plugin or program has to load (default 10)"
    add("--load-limit", type=seconds(0.01, 3600), metavar="SECONDS", help=about)
    about = "let plugins and programs read this too (may repeat)"
    add("--allow", dest=allowed, action="append", type=Path, metavar="PATH", help=about)
    about = "the most that a plugin or program may use (default 1000)"
    add("--memory", type=int, metavar="MB", help=about)
    add("--trust", action="store_true", help="do not confine them: they get your files and network")


def add_plain(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plain", action="store_true", help="line by line, for screen readers")


def add_rules(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rules",
        metavar="R",
        help="boxed (the default), classic, twelves, a saved set or a TOML file",
    )
    parser.add_argument("--partners", action="store_true", help="4 or 6 play in pairs")


def rules_from(args: argparse.Namespace) -> "Rules":
    from p2pspite.rules.house import PARTNERS
    from p2pspite.storage.named_rules import find_rules

    rules, has_pairs = find_rules(args.rules or "boxed"), args.partners or getattr(args, "pair", ())
    return PARTNERS.set_in(rules, "yes") if has_pairs and not rules.partners else rules


def add_lineup(parser: argparse.ArgumentParser) -> None:
    from p2pspite.rules.ruleset import MAX_CARDS

    def named(form: str, read: Callable[[str], object], text: str) -> tuple[str, object]:
        name, _, value = (part.strip() for part in text.rpartition("="))
        if not (name and value):
            raise argparse.ArgumentTypeError(f"must be {form}, not {text[:40]!r}")
        return name, read(value)

    for flag, form, read, about in (
        ("--stack", "NAME=N", whole(1, MAX_CARDS), "give a player or a bot a stack of N cards"),
        ("--pair", "NAME=NAME", str, "play with partners, and make these two a pair"),
    ):
        kind, about = partial(named, form, read), f"{about} (may repeat)"
        parser.add_argument(flag, action="append", default=[], type=kind, metavar=form, help=about)


def lineup_from(args: argparse.Namespace) -> "Lineup":
    """A bot that was named by its level may be so here too."""
    from p2pspite.common.levels import bot_for
    from p2pspite.protocol.wire.lineup import MOST_PAIRS, MOST_STACKS, Lineup

    if args.stack[MOST_STACKS:] or args.pair[MOST_PAIRS:]:
        raise UsageError(f"Give --stack at most {MOST_STACKS} times, and --pair {MOST_PAIRS}.")

    if any(one.casefold() == other.casefold() for one, other in args.pair):
        raise UsageError("--pair takes two different names, as in --pair Ann=Mia.")

    def named(name: str) -> str:
        return bot_for(name) if name in args.bot else name

    stacks = ((named(name), size) for name, size in args.stack)
    return Lineup.of(stacks, ((named(one), named(other)) for one, other in args.pair))


def add_time_limit(parser: argparse.ArgumentParser, default: float) -> None:
    parser.add_argument(
        "--time-limit",
        type=seconds(0.01, 3600),
        default=default,
        metavar="SECONDS",
        help=f"the most that a plugin's bot may take over a move (default {default:g})",
    )


def confinement_from(args: argparse.Namespace) -> "Confinement":
    from p2pspite.bots.entry import MEMORY, Confinement

    allow = [
        path for name, paths in vars(args).items() if name.endswith("_allow") for path in paths
    ]
    return Confinement.asked("trust" in args, allow, getattr(args, "memory", MEMORY))


def registry_from(args: argparse.Namespace, confinement: "Confinement | None" = None) -> "Registry":
    """Load the bots, and print a warning for each plugin that is skipped."""
    from p2pspite.bots.entry import LOAD_LIMIT
    from p2pspite.bots.registry import load_bots

    limit = getattr(args, "load_limit", LOAD_LIMIT)
    registry = load_bots(getattr(args, "plugins", []), limit, confinement or confinement_from(args))
    warn(registry.warnings)
    return registry


def warn(warnings: list[str]) -> None:
    for warning in warnings:
        print(f"p2pspite: warning: {warning}", file=sys.stderr)


def whole(low: int, high: int) -> Callable[[str], int]:
    """An argparse type for a whole number in a range."""
    return bounded(int, low, high, "a whole number")


def seconds(low: float, high: float) -> Callable[[str], float]:
    """An argparse type for a time in a range."""
    return bounded(float, low, high, "a number of seconds")


def bounded(
    kind: Callable[[str], _Number], low: _Number, high: _Number, what: str
) -> Callable[[str], _Number]:
    def read(text: str) -> _Number:
        try:
            if low <= (number := kind(text)) <= high:
                return number
        except ValueError:
            pass
        span = " to ".join(str(end).removesuffix(".0") for end in (low, high))
        raise argparse.ArgumentTypeError(f"must be {what} from {span}, not {text[:40]!r}")

    return read
