"""The level to try next, going by recent games against bots."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from p2pspite.common.errors import SpiteError
from p2pspite.common.levels import LEVEL_OF, LEVELS
from p2pspite.storage.home import home
from p2pspite.storage.local_record import SUFFIX, is_local_record, read_local_record

_MOST_READ = 30
_GAMES_THAT_COUNT = 5


def suggestion() -> tuple[str, str] | None:
    """A level, and why. It is one step from the last that was played, or that one."""
    if not (games := list(_duels())):
        return None
    levels, level = list(LEVELS), games[0][0]
    results = [won for played, won in games if played == level][:_GAMES_THAT_COUNT]
    wins, place = sum(results), levels.index(level)
    if wins >= 2 and wins > len(results) / 2:
        place = min(place + 1, len(levels) - 1)
    elif len(results) - wins >= 4:
        place = max(place - 1, 0)
    return levels[place], f"you won {wins} of your last {len(results)} against {LEVELS[level]}"


def _duels() -> Iterator[tuple[str, bool]]:
    """The level of each game of two that the person finished or left, and whether they won."""
    newest_first = sorted((home() / "records").glob(f"2*{SUFFIX}"), reverse=True)
    for path in islice(filter(is_local_record, newest_first), _MOST_READ):
        with suppress(SpiteError):
            record = read_local_record(path)
            match record.bots:
                case [None, str(bot)] if bot in LEVEL_OF and not record.stacks:
                    result, _, stand_in = record.outcome()
                    if (result or record.has_left) and not stand_in:
                        yield LEVEL_OF[bot], result is not None and result.winner == 0
