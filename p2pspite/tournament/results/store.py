"""One peer's copy of a tournament: the log, and the records that it has checked for itself."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from p2pspite.common.errors import SpiteError
from p2pspite.crypto.group import digest
from p2pspite.protocol.records.audit import Audit, audit, read_opening
from p2pspite.protocol.records.conflicts import convicted_by
from p2pspite.storage import home
from p2pspite.storage.home import StorageError
from p2pspite.storage.lan_record import audit_file
from p2pspite.tournament.log import folder as disk
from p2pspite.tournament.log.entries import (
    MAX_CLAIMS,
    Finished,
    FinishedAsVersion1,
    Fixture,
    RecordClaim,
    SignedEntry,
)
from p2pspite.tournament.log.signed_log import TournamentLog
from p2pspite.tournament.results.findings import RecordFinding, finding_in, fixture_of
from p2pspite.tournament.results.outcomes import (
    Pairs,
    TableCase,
    case_of,
    is_endorsed,
    named_as_version_1,
    results_of,
)
from p2pspite.tournament.results.placing import rank

_AUDITS_KEPT = 32  # two records for each table of a round; an audit holds a whole game


class TournamentStore:
    """The log, the records that bear on it, and the results and standings that they give."""

    def __init__(self, log: TournamentLog, folder: Path) -> None:
        self.log = log
        self.folder = folder
        self.paths: dict[RecordClaim, Path] = {}
        self.fault: StorageError | None = None  # once the log could not be stored
        self.damage: list[str] = []  # what was found damaged in the folder, in words
        self._findings: dict[RecordClaim, RecordFinding] = {}
        self._pairs: Pairs = {}
        self._useless: set[RecordClaim] = set()  # until their table's records or the log change
        self._listeners: list[Callable[[], None]] = []
        self._audits: dict[RecordClaim, Audit] = {}  # of the latest that are held
        self._handed_in: dict[bytes, RecordClaim] = {}  # by a hash of the record
        self._checking = asyncio.Lock()
        self._work_out()

    @classmethod
    async def open(cls, charter: SignedEntry) -> "TournamentStore":
        """With whatever the data folder has of it. The others have what is damaged there."""
        store = cls(*disk.open_log(TournamentLog(charter), damage := list[str]()))
        _, damaged = await asyncio.to_thread(store._read_records)
        store.damage = damage + [f"{path} is damaged. It is fetched again." for path in damaged]
        return store

    @classmethod
    def checked_afresh(cls, folder: Path) -> tuple["TournamentStore", list[Path], list[Path]]:
        """Anybody's folder. Gives too the records in it of other games, and the damaged ones."""
        store = cls(disk.read_log(folder), folder)
        return store, *store._read_records()

    @property
    def named(self) -> set[RecordClaim]:
        """The records that the organiser has counted, or until the end all that are here."""
        finish = self.log.finish
        return set(finish.records if isinstance(finish, Finished) else self.paths)

    @property
    def is_complete(self) -> bool:
        """Whether it is over, and every record that the organiser counted is here."""
        if isinstance(finish := self.log.finish, FinishedAsVersion1):
            return {each[0] for each in finish.records} <= {each.fixture for each in self.paths}
        return finish is not None and self.named <= self.paths.keys()

    @property
    def open_tables(self) -> list[Fixture]:
        return [each for each in self.log.fixtures() if each not in self.results]

    @property
    def doubted(self) -> set[int]:
        """The players of each table that has passed with no record."""
        log, results, numbers = self.log, self.results, set[int]()
        for fixture in log.fixtures():
            has_passed = log.finish or fixture.round < len(log.rounds)
            if results[fixture].is_ruling if fixture in results else has_passed:
                numbers.update(log.seating(fixture))
        return numbers

    def has_signed_result(self, fixture: Fixture) -> bool:
        return fixture in self.results and not self.results[fixture].is_ruling

    @contextmanager
    def telling(self, *listeners: Callable[[], None]) -> Iterator[None]:
        """Call them after each change."""
        self._listeners += listeners
        try:
            yield
        finally:
            self._listeners = [each for each in self._listeners if each not in listeners]

    def lacks(self, claim: RecordClaim) -> bool:
        """Whether that record is worth fetching."""
        is_known = claim in self.paths or claim in self._useless
        return not is_known and bool(self.log.seating(claim.fixture))

    def games_left(self) -> Counter[int]:
        """How many games each entrant has walked out of, by the records that count."""
        findings = self._among(self.named) if self.is_final else self._findings.values()
        return Counter(n for _, n in {(each.game, n) for each in findings for n in each.leavers})

    def case_at(self, fixture: Fixture) -> TableCase:
        return case_of(self.log, self._held_for(fixture), self._pairs)

    def post(self, *signed: SignedEntry) -> None:
        """It is on the disk before anyone is told, so a crash cannot make two logs."""
        is_news = False
        try:
            for each in signed:
                is_news |= self.log.take(each)
        finally:
            if is_news:
                self._save_log()

    async def add_record(self, data: bytes, claim: RecordClaim | None = None) -> None:
        """Check it, and keep it if it adds to what is known of a table."""
        async with self._checking:
            known = claim or self._handed_in.get(name := digest("record", data))
            if known and not self.lacks(known):
                return
            try:
                if fixture_of(read_opening(data), self.log) is None:
                    return
                found = await asyncio.to_thread(audit, data)
                if not (new := finding_in(found, self.log)):
                    return
                pairs = await asyncio.to_thread(self._compare, new, found)
            except SpiteError:
                return
            if not claim:
                self._handed_in[name] = new.claim
            if self._is_of_use(new, pairs):
                home.write_whole(path := disk.record_path(self.folder, new.claim), data)
                self._hold(new, found, pairs, path)
                self._work_out()
            elif new.claim not in self.paths and len(self._useless) < MAX_CLAIMS:
                self._useless.add(new.claim)

    def _save_log(self) -> None:
        try:
            disk.write_log(self.folder, self.log)
        except StorageError as error:
            self.fault = error
        self._useless.clear()
        self._work_out()

    def _read_records(self) -> tuple[list[Path], list[Path]]:
        """One that is of no use alone may convict beside a later one, so it gets another turn."""
        strays, damaged, waiting = [], [], []

        def is_taken(new: RecordFinding, found: Audit, path: Path) -> bool:
            if is_of_use := self._is_of_use(new, pairs := self._compare(new, found)):
                self._hold(new, found, pairs, path)
            return is_of_use

        for path in disk.records_in(self.folder):
            try:
                if not (new := finding_in(found := audit_file(path), self.log)):
                    strays.append(path)
                elif not is_taken(new, found, path):
                    waiting.append((new, found, path))
            except SpiteError:
                damaged.append(path)
        while len(waiting) > len(waiting := [each for each in waiting if not is_taken(*each)]):
            pass
        self._work_out()
        return strays, damaged

    def _compare(self, new: RecordFinding, found: Audit) -> Pairs:
        """Whom it convicts beside each other record of its game. It is slow."""
        pairs: Pairs = {}
        for held in () if new.claim in self.paths else self._held_for(new.claim.fixture):
            if held.game == new.game:
                with suppress(SpiteError):
                    other = self._audits.get(held.claim) or audit_file(self.paths[held.claim])
                    cheats = frozenset(new.players[peer] for peer in convicted_by([other, found]))
                    pairs[frozenset((held.claim, new.claim))] = cheats
        return pairs

    def _is_of_use(self, new: RecordFinding, pairs: Pairs) -> bool:
        if new.claim in self.paths:
            return False
        held = self._held_for(new.claim.fixture)
        with_it = case_of(self.log, [*held, new], self._pairs | pairs)
        is_first_result = new.result is not None and not held
        return is_first_result or self._must_keep(new) or with_it != self.case_at(new.claim.fixture)

    def _must_keep(self, finding: RecordFinding) -> bool:
        return isinstance(self.log.finish, Finished) and finding.claim in self.named

    def _hold(self, new: RecordFinding, found: Audit, pairs: Pairs, path: Path) -> None:
        """Those that it outdoes are let go, so that nobody fetches them."""
        fixture, earlier = new.claim.fixture, self._held_for(new.claim.fixture)
        self._findings[new.claim], self.paths[new.claim] = new, path
        self._audits = dict([*self._audits.items(), (new.claim, found)][-_AUDITS_KEPT:])
        self._pairs |= pairs
        self._useless = {claim for claim in self._useless if claim.fixture != fixture}
        for old in earlier:
            rest = [each for each in self._held_for(fixture) if each is not old]
            is_outdone = case_of(self.log, rest, self._pairs) == self.case_at(fixture)
            if is_outdone and not self._must_keep(old):
                del self._findings[old.claim], self.paths[old.claim]
                self._useless.add(old.claim)

    def _held_for(self, fixture: Fixture) -> list[RecordFinding]:
        return [each for each in self._findings.values() if each.claim.fixture == fixture]

    def _work_out(self) -> None:
        """Once most entrants have endorsed the end, no record that it does not name counts."""
        log, finish = self.log, self.log.finish
        self.results = by_all = results_of(log, self._findings.values(), self._pairs)
        self.is_final = isinstance(finish, FinishedAsVersion1)
        if isinstance(finish, FinishedAsVersion1):
            self.results = {**by_all, **named_as_version_1(finish, self._findings.values())}
        elif finish:
            counted = results_of(log, self._among(finish.records), self._pairs)
            if self.is_complete and is_endorsed(log, counted, dict(finish.endorsed)):
                self.results, self.is_final = counted, True
        # Tables whose records here give another winner than the one that has been counted.
        self.passed_over = [
            table
            for table, result in by_all.items()
            if table in self.results and result.winner != self.results[table].winner
        ]
        self.ranking = rank(log, self.results)
        for listener in list(self._listeners):
            listener()

    def _among(self, claims: Iterable[RecordClaim]) -> list[RecordFinding]:
        return [self._findings[claim] for claim in claims if claim in self._findings]
