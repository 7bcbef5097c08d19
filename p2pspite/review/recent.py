"""The last games in the data folder, each as a line of a list."""

import time
from pathlib import Path

from p2pspite.common.text import clean, listed
from p2pspite.rules.result import in_order
from p2pspite.storage.record_index import RecordFile, RecordIndex

MOST_LISTED = 15


class RecentGames:
    """Lists the last games. A winner is shown only once its record has been checked."""

    def __init__(self, most: int = MOST_LISTED) -> None:
        self.index = index = RecordIndex()
        own = (f for f in (*index.read.values(), *index.unread) if f.name.startswith("records/"))
        self._files = sorted(own, key=lambda file: (file.played, file.name))[::-1][:most]
        index.unread = [file for file in index.unread if file in self._files]

    @property
    def paths(self) -> list[Path]:
        return [file.path for file in self._files]

    def check_all(self) -> list[tuple[str, Path]]:
        while self.index.unread:
            self.index.read_next()
        return self.labels()

    def labels(self) -> list[tuple[str, Path]]:
        return [(f"{_when(file)}  {self._outcome(file)}", file.path) for file in self._files]

    def _outcome(self, file: RecordFile) -> str:
        if file.name not in self.index.read:
            return "checking..."
        if not (game := self.index.read[file.name].summary) or not (game.is_whole or game.cheats):
            return f"{clean(file.path.name)}: damaged"
        names, outcome = [seat.name for seat in game.seats], "unfinished"
        if game.culprit is not None:
            outcome = f"{names[game.culprit]} cheated"
        elif game.is_finished:
            winners = listed([names[seat] for seat in in_order(game.winner, game.partner)])
            outcome = f"{winners} won" if winners else "no winner"
        elif game.leavers:
            left = (s for s in game.seats if s.peer in game.leavers and not (s.bot or s.is_lent))
            outcome = f"{listed([seat.name for seat in left])} left"
        return f"{outcome}: {listed(names)}, {game.rules}{'' if game.is_local else ', LAN'}"


def _when(file: RecordFile) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(file.played))
