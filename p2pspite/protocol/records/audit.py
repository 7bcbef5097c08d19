"""Checking a record, by running its whole log again."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from p2pspite.common.packing import Malformed
from p2pspite.common.shapes import one_of
from p2pspite.protocol.log.closings import is_confirmed
from p2pspite.protocol.log.evidence import judge
from p2pspite.protocol.log.ledger import Ledger
from p2pspite.protocol.log.restarts import Restart
from p2pspite.protocol.log.stand_ins import stand_ins_by_seat
from p2pspite.protocol.log.tree import NotYet, Tree
from p2pspite.protocol.records.record import VERSION, Agreed, Closed, Ended, Opened, Part
from p2pspite.protocol.wire.frames import Damaged, read_frames, version_of
from p2pspite.protocol.wire.journalled import Appended, Aside, Proven
from p2pspite.protocol.wire.opening import Opening
from p2pspite.protocol.wire.payloads import cheats_named
from p2pspite.protocol.wire.statements import Cheat, Say, Statement, read

MAX_BRANCHES = 16  # each costs a run of the log; a proof stands on two at most

_PARTS_OF_VERSION_1 = Opened | Appended | Proven | Closed | Ended


class Audit:
    """What a record shows."""

    def __init__(self, opening: Opening) -> None:
        self.opening = opening
        self.ledger = Ledger(opening)
        self.cheats: dict[int, Cheat] = {}
        self.signers: set[int] = set()  # every signature covers the opening
        self.countersigners: set[int] = set()
        self.leavers: set[int] = set()
        self.closings: list[Statement] = []  # those outside the log
        self.secrets: dict[int, int] = {}
        self.checked: Counter[Say] = Counter()
        self.sealed_by: int | None = None
        self.is_whole = False  # False for a record that is cut off
        self._leaves: list[Statement] = []  # those in the log
        self._tree = Tree(opening)
        self._tree.add(self.ledger)
        self._branches: list[Ledger] = []
        self._named: dict[int, int] = {}  # for each cheat that is named, a peer who names them

    @staticmethod
    def of_own(ledger: Ledger, parts: Iterable[Part]) -> "Audit | None":
        """Of a record just made from a ledger, which has checked its log already.

        None if it has a proof, which needs the log to be run, or a part that does not fit.
        """
        found = Audit(ledger.opening)
        found.ledger = ledger
        try:
            for head in ledger.head.since(0):
                found._note_entry(head.entry)
            for part in parts:
                if isinstance(part, Aside | Proven):
                    return None
                if not isinstance(part, Opened | Appended):
                    found.take(part)
        except (Malformed, Cheat):
            return None
        return found

    @property
    def is_confirmed(self) -> bool:
        has_result = self.is_whole and self.ledger.head.is_over
        return has_result and is_confirmed(self.opening, self.countersigners, self.leavers)

    @property
    def is_finished(self) -> bool:
        """In version 1 a vote could overrule a result until most members had countersigned it."""
        members = len(self.ledger.head.members)
        stands = self.opening.version > 1 or members <= 2 or 2 * len(self.countersigners) > members
        return self.is_confirmed or (self.is_whole and self.ledger.head.is_over and stands)

    @property
    def stand_ins(self) -> dict[int, str]:
        """By a person's seat, the bot that made most of its moves, as their own program says."""
        closings = (*self._leaves, *self.closings)
        return stand_ins_by_seat(self.opening, self.ledger.table.seats, closings)

    @property
    def fatal(self) -> Cheat | None:
        """The cheat that stopped the game, as against one that the rest played on after."""
        members = () if self.is_finished else self.ledger.head.members
        return next((cheat for peer, cheat in self.cheats.items() if peer in members), None)

    def take(self, part: Part) -> None:
        """Raises Malformed for a part that does not fit, and Cheat for a false statement."""
        match part:
            case _ if self.is_whole:
                raise Malformed("bytes after its end")
            case Appended(statements):
                self._take_entry(self._read(statements))
            case Aside(parent, statements):
                self._take_aside(parent, self._read(statements))
            case Proven(parts):
                self._take_proof(parts)
            case Agreed(data):
                self._read([data])
            case Closed(data):
                self._take_closing(*self._read([data]))
            case Ended(seal):
                self._take_end(seal)
            case _:
                raise Malformed("a second opening")

    def _read(self, statements: Iterable[bytes]) -> list[Statement]:
        said = [read(self.opening, data) for data in statements]
        self.signers.update(statement.author for statement in said)
        return said

    def _note_names(self, statement: Statement) -> None:
        self._named |= dict.fromkeys(cheats_named(self.opening, statement), statement.author)

    def _take_entry(self, entry: list[Statement]) -> None:
        self.ledger.append(entry)
        self._tree.add(self.ledger)
        self._note_entry(entry)

    def _note_entry(self, entry: Sequence[Statement]) -> None:
        for statement in entry:
            self.signers.add(statement.author)
            self.checked[statement.kind] += 1
            self._note_names(statement)
            if statement.kind is Say.LEAVE:
                self.leavers.add(statement.author)
                self._leaves.append(statement)
            elif statement.kind is Say.RESTART:
                restart = Restart.read(self.opening, statement)
                self.leavers.update(restart.plan.left)
                self.signers.update(restart.plan.left)
                self._leaves += restart.leaves

    def _take_aside(self, parent: bytes, entry: list[Statement]) -> None:
        ledger = next((each for each in self._branches if each.head.hash == parent), None)
        if ledger is None:
            if (head := self._tree.find(parent)) is None or len(self._branches) == MAX_BRANCHES:
                raise Malformed("a branch that starts nowhere, or too many branches")
            self._branches.append(ledger := Ledger(self.opening, head))
        ledger.append(entry)
        self._tree.add(ledger)

    def _take_proof(self, parts: Sequence[bytes]) -> None:
        try:
            ledger_at = partial(Ledger, self.opening)
            cheat = judge(self.opening, parts, self._tree.get, ledger_at)
        except NotYet:
            cheat = None
        if cheat is None or cheat.culprit in self.cheats:
            raise Malformed("an accusation that proves nothing new")
        self.cheats[cheat.culprit] = cheat
        self.signers.add(cheat.culprit)

    def _take_closing(self, statement: Statement) -> None:
        ledger, kind, author = self.ledger, statement.kind, statement.author
        is_old = self.opening.version == 1
        at_end = ledger.head.is_over and statement.position == ledger.position
        may_sign = at_end and (author in ledger.head.members or not is_old)
        if kind is Say.LEAVE and not is_old and author not in self.leavers:
            self.leavers.add(author)
        elif kind is Say.RESULT and may_sign and author not in self.countersigners:
            self.countersigners.add(author)
        elif (
            kind is Say.KEY
            and may_sign
            and author not in self.secrets
            and (secret := ledger.surrendered_secret(statement))
        ):
            self.secrets[author] = secret
        else:
            raise Malformed("a countersignature, leave or key that does not fit the game")
        self._note_names(statement)
        self.closings.append(statement)

    def _take_end(self, data: bytes | None) -> None:
        if data is not None:
            (seal,) = self._read([data])
            if (seal.kind, seal.position) != (Say.SEAL, self.ledger.position):
                raise Malformed("a seal that was made for another log")
            self._note_names(seal)
            self.sealed_by = seal.author
        for cheat, namer in self._named.items():
            if cheat not in self.cheats:
                name = self.opening.name_of(namer)
                raise Malformed(
                    f"no proof of a cheat that {name} names in it: one has been cut out"
                )
        self.is_whole = True


def read_parts(data: bytes) -> Iterable[tuple[Part, int]]:
    """Each part, as the record's version has them, and the offset at which it ends."""
    parts = _PARTS_OF_VERSION_1 if version_of(data, "record", VERSION) == 1 else Part
    for item, end in read_frames(data, "record", VERSION):
        try:
            yield one_of(item, parts), end
        except Malformed:
            raise Damaged("the record has an unknown part") from None


def read_opening(data: bytes) -> Opening:
    """It needs only the start of a record."""
    match next(iter(read_parts(data)), None):
        case (Opened(signed), _):
            try:
                opening = Opening(signed)
            except Malformed as fault:
                raise Damaged(f"the record has {fault}") from None
            if opening.version != version_of(data, "record", VERSION):
                raise Damaged("the record's header does not fit its opening")
            return opening
    raise Damaged("the record has no opening")


def audit(data: bytes, *, after_entry: Callable[[Ledger], None] | None = None) -> Audit:
    """Raises Damaged for a fault that no signature pins on anyone."""
    for _ in read_frames(data, "record", VERSION):
        pass  # damage anywhere is found before the slow part, with no frame kept in memory
    found, parts = Audit(read_opening(data)), iter(read_parts(data))
    _, end = next(parts)
    try:
        for part, end in parts:  # noqa: B007
            found.take(part)
            if after_entry and isinstance(part, Appended):
                after_entry(found.ledger)
    except Cheat as cheat:
        found.cheats = {cheat.culprit: cheat} | found.cheats
        found.signers.add(cheat.culprit)
    except Malformed as fault:
        raise Damaged(f"the record has {fault}") from None
    if found.is_whole and end != len(data):
        raise Damaged("the record has bytes after its end")
    return found
