"""`p2pspite stats`: wins, head to head and ratings."""

import argparse
import json

from p2pspite.common.errors import UsageError
from p2pspite.common.text import MAX_CHAT, MAX_NAME, clean, folded, listed
from p2pspite.console.columns import as_lines
from p2pspite.present.statistics import labels, statistics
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
    lines = (
        [json.dumps(_as_json(history, who))] if args.json else as_lines(statistics(history, who))
    )
    print(*lines, sep="\n")
    return 0


def _named(history: History, name: str) -> Who:
    """By a name, a key, or the whole of a label, which tells apart all who share those."""
    wanted, label = folded(name, MAX_CHAT), labels(history)
    found = [
        player
        for player in history.players
        if wanted in (folded(player.name, MAX_CHAT), player.fingerprint)
    ] or [player for player in history.players if wanted == folded(label[player.who], MAX_CHAT)]
    if not found:
        raise UsageError(f"Nobody called `{clean(name, MAX_NAME)}` is in your records.")
    for kind in ("person", "guest"):
        found = [player for player in found if player.who[1] == kind] or found
    if len(found := [player for player in found if player.name == name] or found) > 1:
        choices = listed([f'"{label[player.who]}"' for player in found], "or")
        raise UsageError(f"Several are called that. Give {choices}.")
    return found[0].who


def _as_json(history: History, who: Who) -> dict[str, object]:
    def names(player: PlayerRecord) -> dict[str, object]:
        return {"name": player.name, "fingerprint": player.fingerprint, "bot": player.is_bot}

    return {
        "games": len(history.games),
        "players": [
            names(p)
            | {"games": p.games, "wins": p.wins, "abandoned": p.abandoned, "rating": p.rating}
            | {"met": p.is_met}
            for p in history.players
        ],
        "head_to_head": [
            names(met.other) | {"games": met.games, "wins": met.wins, "losses": met.losses}
            for met in history.head_to_head(who)
        ],
        "unreadable": sorted(map(str, history.unreadable)),
    }
