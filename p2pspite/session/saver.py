"""Saving a game against bots after every move."""

import asyncio
from dataclasses import replace
from pathlib import Path

from p2pspite.common.errors import SpiteError
from p2pspite.session.news import Notice, Report
from p2pspite.storage.home import FileInUse
from p2pspite.storage.saved_game import SavedGame, new_file_name, new_id


class Saver:
    """Writes off the event loop, so that a slow disk never holds up a key.

    If another program has written to the game's record, or keeps it open, a new file takes over.
    """

    def __init__(self, game: SavedGame, report: Report) -> None:
        self.is_busy = False
        self._report = report
        self._has_warned = False
        self._waiting: dict[str, tuple[SavedGame, bool]] = {}
        self._writer: asyncio.Task[None] | None = None
        self._stamps = {game.file_name: _stamp(game.path)}
        self._renamed: dict[str, str] = {}
        self._id = game.id

    def save(self, game: SavedGame, finished: bool) -> None:
        self._waiting[game.file_name], self.is_busy = (game, finished), True
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_all())

    def as_saved(self, game: SavedGame) -> SavedGame:
        name = self._renamed.get(game.file_name, game.file_name)
        return replace(game, file_name=name, id=self._id)

    async def finish(self) -> None:
        if self._writer:
            await self._writer

    async def _write_all(self) -> None:
        while self._waiting:
            game, finished = self._waiting.pop(next(iter(self._waiting)))
            try:
                await asyncio.to_thread(self._write, game, finished)
            except SpiteError as error:
                if not self._has_warned:
                    self._report(Notice(f"This game is not being saved. {error}"))
                self._has_warned = True
            self.is_busy = bool(self._waiting)
            if finished:
                self._report()

    def _write(self, game: SavedGame, finished: bool) -> None:
        if _stamp(self.as_saved(game).path) not in (None, self._stamps.get(game.file_name)):
            self._renamed[game.file_name], self._id = new_file_name(), new_id()
        if self.as_saved(game).noted_record not in (None, *self._stamps, *self._renamed.values()):
            self._id = new_id()  # another program has dealt this match's next game
        try:
            self.as_saved(game).write(finished)
        except FileInUse as error:
            if error.path != self.as_saved(game).path:
                raise
            self._renamed[game.file_name] = new_file_name()
            self.as_saved(game).write(finished)
        finally:
            self._stamps[game.file_name] = _stamp(self.as_saved(game).path)
        if finished:
            from p2pspite.storage.record_index import check_local  # it loads the protocol

            check_local(self.as_saved(game).path)


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
