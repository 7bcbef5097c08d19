"""`p2pspite stats`: wins, head to head and ratings."""

import argparse
import asyncio
import json
from collections import Counter
from collections.abc import Callable

from p2pspite.common.errors import UsageError
from p2pspite.common.text import MAX_NAME, clean, count, folded, listed
from p2pspite.review.history import History, PlayerRecord
from p2pspite.review.ratings import Who
from p2pspite.storage.record_index import RecordIndex

_QUICK = 5  # records that are checked with no progress bar


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "player", nargs="?", metavar="PLAYER", help="whose head to head to show; default: yours"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    index = RecordIndex()
    if len(index.unread) > _QUICK:
        from tqdm import trange

        for _ in trange(len(index.unread), desc="Checking records", leave=False, disable=None):
            index.read_next()
    while index.unread:
        index.read_next()
    history = History(index)
    who = _named(history, args.player) if args.player else history.me
    print(json.dumps(_as_json(history, who)) if args.json else "\n".join(_lines(history, who)))
    return 0


async def page(progress: Callable[[str], None]) -> list[str]:
    index = RecordIndex()
    while index.unread:
        progress(f"Checking {count(len(index.unread), 'record')}. Each is checked only once.")
        await asyncio.to_thread(index.read_next)
    history = History(index)
    return _lines(history, history.me)


def _named(history: History, name: str) -> Who:
    wanted = folded(name, MAX_NAME)
    found = [p for p in history.players if wanted in (folded(p.name, MAX_NAME), p.fingerprint)]
    if not found:
        raise UsageError(f"Nobody called `{clean(name, MAX_NAME)}` is in your records.")
    if len(found := [player for player in found if not player.is_bot] or found) > 1:
        keys = listed([str(player.fingerprint) for player in found], "or")
        raise UsageError(f"Several are called that. Give a key: {keys}.")
    return found[0].who


def _as_json(history: History, who: Who) -> dict[str, object]:
    def names(player: PlayerRecord) -> dict[str, object]:
        return {"name": player.name, "fingerprint": player.fingerprint, "bot": player.is_bot}

    return {
        "games": len(history.games),
        "players": [
            names(p) | {"games": p.games, "wins": p.wins, "rating": p.rating}
            for p in history.players
        ],
        "head_to_head": [
            names(met.other) | {"games": met.games, "wins": met.wins, "losses": met.losses}
            for met in history.head_to_head(who)
        ],
    }


def _lines(history: History, who: Who) -> list[str]:
    from p2pspite.console.columns import as_columns

    if not history.games:
        return ["No finished game is recorded yet. Play one: `p2pspite play`."]
    uses = Counter(player.name for player in history.players)

    def label(player: PlayerRecord) -> str:
        notes = ["you"] * (player.who == history.me) + ["bot"] * player.is_bot
        notes += [player.fingerprint] if player.fingerprint and uses[player.name] > 1 else []
        return player.name + (f" ({', '.join(notes)})" if notes else "")

    rows = [[label(p), f"{p.rating:.1f}", str(p.games), str(p.wins)] for p in history.players]
    lines = [f"{count(len(history.games), 'finished game')}.", ""]
    lines += as_columns([["Player", "Rating", "Games", "Wins"], *rows], right=(1, 2, 3))
    meetings = history.head_to_head(who)
    whose = "You" if who == history.me else next(p.name for p in history.players if p.who == who)
    for title, are_bots in ((f"{whose} against people", False), (f"{whose} against bots", True)):
        met = (each for each in meetings if each.other.is_bot == are_bots)
        if rows := [[label(other), *map(str, counts)] for other, *counts in met]:
            lines += [
                "",
                *as_columns([[title, "Games", "Won", "They won"], *rows], right=(1, 2, 3)),
            ]
    return lines
