"""Ratings and head-to-head results, as tables and sentences."""

from collections import Counter
from collections.abc import Iterator

from p2pspite.common.text import clean, count, sentence
from p2pspite.present.parts import Grid, Line
from p2pspite.review.history import History, PlayerRecord
from p2pspite.review.ratings import EXPLAINED, Who

_MOST_FILES = 10
_MOST_STRANGERS = 10
_LONGEST_NAME = 24  # a bot's may be far longer than a person's


def statistics(history: History, who: Who) -> list[Line | Grid]:
    """The head-to-head results are those of `who`."""
    damage = [*map(Line, _damage_in_words(history))]
    if not history.players:
        return [Line("No finished game is recorded yet."), *damage]
    parts: list[Line | Grid] = [Line(f"{count(len(history.games), 'finished game')}.")]
    parts += [Line(EXPLAINED), *_rating_tables(history)]
    meetings, label = history.head_to_head(who), labels(history)
    whose = "You" if who == history.me else next(p.name for p in history.players if p.who == who)
    for title, are_bots in ((f"{whose} against people", False), (f"{whose} against bots", True)):
        met = (each for each in meetings if each.other.is_bot == are_bots)
        if cells := [[label[other.who], *map(str, counts)] for other, *counts in met]:
            parts.append(Grid([title, "Games", "Won", "They won"], cells))
    return parts + damage


def labels(history: History) -> dict[Who, str]:
    """Each name, with what tells it from others like it: whose it is, or else its key."""
    namesakes = Counter((player.name, player.who[1]) for player in history.players)

    def kind_of(player: PlayerRecord) -> str:
        key, kind, _ = player.who
        if kind == "person" or namesakes[player.name, kind] == 1 or key not in history.owners:
            return kind
        return f"your {kind}" if key == history.me[0] else f"{history.owners[key]}'s {kind}"

    uses = Counter((player.name, kind_of(player)) for player in history.players)

    def label(player: PlayerRecord) -> str:
        name, kind = player.name, kind_of(player)
        notes = ["you"] if player.who == history.me else [] if kind == "person" else [kind]
        notes += [player.fingerprint] if uses[name, kind] > 1 and player.fingerprint else []
        name = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 3]}..."
        return name + (f" ({', '.join(notes)})" if notes else "")

    return {player.who: label(player) for player in history.players}


def _rating_tables(history: History) -> Iterator[Grid]:
    """Keys cost nothing, so those who were only watched stand apart, and get little room."""
    label = labels(history)
    met = [player for player in history.players if player.is_met]
    rest = [player for player in history.players if not player.is_met]
    busiest = sorted(rest, key=lambda player: -player.games)[:_MOST_STRANGERS]
    watched = "Only watched" + (f" ({len(busiest)} of {len(rest)})" if rest[len(busiest) :] else "")
    for title, players in (("Player", met), (watched, [p for p in rest if p in busiest])):
        rows = [[title, "Rating", "Games", "Wins", "Abandoned"]]
        rows += (
            [label[p.who], *map(str, (p.rating, p.games, p.wins, p.abandoned))] for p in players
        )
        if not any(player.abandoned for player in players):
            rows = [row[:-1] for row in rows]
        if players:
            yield Grid(
                rows[0],
                rows[1:],
                next((n for n, p in enumerate(players) if p.who == history.me), None),
            )


def _damage_in_words(history: History) -> list[str]:
    if not (files := sorted(history.unreadable.items())):
        return []
    lines = [f"{count(len(files), 'file')} cannot be read, so some games may be missing."]
    for path, why in files[:_MOST_FILES]:
        lines += [clean(str(path), 1000), f"  {sentence(why[:1].upper() + why[1:])}"]
    if len(files) > _MOST_FILES:
        lines.append("`p2pspite stats --json` lists the rest.")
    return [*lines, "Replace a damaged file from a backup or from another player, or delete it."]
