"""One peer's copy of a tournament: the log, and the records that it has checked for itself."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from p2pspite.common.errors import SpiteError
from p2pspite.protocol.audit import audit, read_opening
from p2pspite.protocol.summary import GameSummary, summarize
from p2pspite.storage import home
from p2pspite.storage.home import StorageError
from p2pspite.storage.lan_record import audit_file
from p2pspite.storage.record_index import RecordIndex
from p2pspite.tournament import tournament_folder as disk
from p2pspite.tournament.bulletin import Bulletin
from p2pspite.tournament.entries import Fixture, RecordClaim, SignedEntry
from p2pspite.tournament.outcomes import placings, proven_by, results_of


class Books:
    def __init__(self, bulletin: Bulletin, folder: Path) -> None:
        self.bulletin = bulletin
        self.folder = folder
        self.paths: dict[RecordClaim, Path] = {}
        self.listeners: list[Callable[[], None]] = []
        self.fault: StorageError | None = None  # once the log could not be stored
        self._checking = asyncio.Lock()
        self._work_out()

    @classmethod
    async def open(cls, charter: SignedEntry) -> "Books":
        """With whatever the data folder has of it."""
        folder = disk.folder_for(bulletin := Bulletin(charter))
        if (folder / disk.LOG_NAME).exists():
            bulletin = disk.read_log(folder)
        else:
            disk.write_log(folder, bulletin)
        books = cls(bulletin, folder)
        await asyncio.to_thread(books._read_own_records)
        return books

    @classmethod
    def checked_afresh(cls, folder: Path) -> tuple["Books", list[Path]]:
        """Anybody's folder. Gives too the records in it that decide nothing."""
        books, strays = cls(disk.read_log(folder), folder), []
        for path in disk.records_in(folder):
            with suppress(SpiteError):
                if books._hold(summarize(audit_file(path)), path):
                    continue
            strays.append(path)
        return books, strays

    @property
    def is_complete(self) -> bool:
        """Whether it is over, and every record that the organiser counted is here."""
        finish = self.bulletin.finish
        return finish is not None and not any(map(self.lacks, finish.records))

    @property
    def knows_better(self) -> bool:
        """Whether it holds a record that the organiser has passed over."""
        finish, rulings = self.bulletin.finish, self.bulletin.rulings
        counted = finish.records if finish else ()
        return any(claim.fixture in rulings or not claim.is_met_by(counted) for claim in self.paths)

    def lacks(self, claim: RecordClaim) -> bool:
        if claim in self.paths or not (seating := self.bulletin.seating(claim.fixture)):
            return False
        return claim.winner in (None, *seating) and not claim.is_met_by(self.paths)

    def is_disputed(self, fixture: Fixture) -> bool:
        """Whether its records disagree."""
        result = self.results.get(fixture)
        return (not result or result.is_ruling) and any(c.fixture == fixture for c in self.paths)

    def post(self, *signed: SignedEntry) -> None:
        """It is on the disk before anyone is told, so a crash cannot make two logs."""
        is_news = False
        try:
            for each in signed:
                is_news |= self.bulletin.take(each)
        finally:
            if is_news:
                self._store()

    def _store(self) -> None:
        try:
            disk.write_log(self.folder, self.bulletin)
        except StorageError as error:
            self.fault = error
        self._work_out()

    async def add_record(self, data: bytes, claim: RecordClaim | None = None) -> bool:
        """Check it, and keep it if it decides a table. Gives whether it does."""
        async with self._checking:
            if claim and not self.lacks(claim):
                return True
            try:
                if read_opening(data).terms.tournament != self.bulletin.id:
                    return False
                game = await asyncio.to_thread(lambda: summarize(audit(data)))
            except SpiteError:
                return False
            if (proven := proven_by(game, self.bulletin)) and self.lacks(proven):
                home.write_whole(path := disk.record_path(self.folder, proven), data)
                self._hold(game, path)
            return proven is not None

    def _read_own_records(self) -> None:
        index = RecordIndex()
        index.unread = [file for file in index.unread if file.path.parent == self.folder]
        while index.unread:
            index.read_next()
        for file in index.read.values():
            if file.summary and file.summary.round and file.path.parent == self.folder:
                self._hold(file.summary, file.path)

    def _hold(self, game: GameSummary, path: Path) -> bool:
        if (proven := proven_by(game, self.bulletin)) and self.lacks(proven):
            outdone = [held for held in self.paths if held.is_met_by([proven])]
            self.paths = {held: at for held, at in self.paths.items() if held not in outdone}
            self.paths[proven] = path
            self._work_out()
        return proven is not None

    def _work_out(self) -> None:
        self.results = results_of(self.bulletin, self.paths)
        self.placings = placings(self.bulletin, self.results)
        for listener in self.listeners:
            listener()
