"""One peer's copy of the game: it hears statements, checks them, and grows the log."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from typing import Any

from p2pspite.packing import Malformed, fields, number, typed
from p2pspite.protocol.acting import Act, Played
from p2pspite.protocol.evidence import judge
from p2pspite.protocol.ledger import Entry, Ledger
from p2pspite.protocol.opening import Opening
from p2pspite.protocol.pool import Pool
from p2pspite.protocol.statements import IN_TURN, Cheat, Say, Statement, read
from p2pspite.protocol.step import Slot
from p2pspite.protocol.timing import HOLDS_PER_TURN
from p2pspite.protocol.voting import BallotBox


class Replica:
    def __init__(self, opening: Opening, me: int) -> None:
        self.opening = opening
        self.me = me
        self.ledger = Ledger(opening)
        self.pool = Pool()
        self.box = BallotBox(me)
        self.cheats: dict[int, Cheat] = {}
        self.holds: Counter[tuple[int, int]] = Counter()  # by peer and turn
        self.fresh: list[Statement] = []  # newly accepted; emptied by whoever passes them on
        self.journal: list[list[Any]] = []  # to be on disk before anything is sent
        self._last_chat: dict[int, int] = {}

    @property
    def frozen(self) -> bool:
        return bool(self.box.binding(self.ledger))

    @property
    def suspects(self) -> tuple[int, ...]:
        """Proven cheats who are still at the table. Play stops until they are gone."""
        return tuple(peer for peer in self.ledger.table.members if peer in self.cheats)

    @property
    def final(self) -> bool:
        signers = {statement.author for statement in self.pool.of_kind(Say.RESULT)}
        return is_final(self.ledger, signers) and not self.frozen

    def hear(self, statement: Statement, *, trusted: bool = False) -> None:
        self._sort(statement, trusted)
        self._advance()

    def hear_proof(self, proof: list[bytes]) -> bool:
        if cheat := judge(self.ledger, proof):
            self.convict(cheat)
        return cheat is not None

    def convict(self, cheat: Cheat) -> None:
        if cheat.culprit not in self.cheats:
            self.cheats[cheat.culprit] = cheat
            self.journal.append(["proof", list(cheat.proof)])

    def follow(self, start: int, entries: Sequence[Entry], *, may_switch: bool) -> None:
        """Take entries from another peer's log. Malformed if they cannot be from an honest one."""
        try:
            self._follow(start, entries, may_switch)
        finally:
            self._advance()

    def loose(self) -> list[Statement]:
        """What this peer has heard that its log does not hold."""
        pool, members = self.pool, self.ledger.table.members
        leaves = (leave for peer, leave in pool.leaves.items() if peer in members)
        ballots = self.box.statements(self.ledger)
        return [*pool.current.values(), *pool.asides.values(), *leaves, *ballots]

    def restore(self, records: Sequence[list[Any]]) -> None:
        """Go back to where a journal leaves off. Its statements were checked when first heard."""
        entries: list[list[bytes]] = []
        for kind, value, *_ in records:
            if kind == "entry":
                entries.append(value)
            elif kind == "rewind":
                del entries[value:]
        for parts in entries:
            entry = tuple(read(self.opening, data, trusted=True) for data in parts)
            self.ledger.append(entry, trusted=True)
            self._remember(entry)
        self.pool.move_on(self.ledger.position)
        for kind, value, *_ in records:
            if kind in ("signed", "heard"):
                statement = read(self.opening, value, trusted=True)
                if statement.kind in IN_TURN:
                    self._remember((statement,))
                self._sort(statement, trusted=True)
            elif kind == "proof":
                self.hear_proof(value)
        self.fresh.clear()
        self.journal.clear()
        self._advance()

    @contextmanager
    def _convicting(self) -> Iterator[None]:
        try:
            yield
        except Cheat as cheat:
            self.convict(cheat)

    def _sort(self, statement: Statement, trusted: bool) -> None:
        position, kind = self.ledger.position, statement.kind
        try:
            with self._convicting():
                if kind in (Say.VOTE, Say.VETO):
                    self._hear_ballot(statement)
                elif statement.author not in self.ledger.table.members:
                    return
                elif kind is Say.LEAVE:
                    self._hear_leave(statement)
                elif kind is Say.CHAT:
                    self._hear_chat(statement)
                elif statement.position.parent != position.parent:
                    self.pool.compare(statement)
                    if statement.position[:2] > position[:2]:
                        self.pool.keep_for_later(statement)
                elif kind in IN_TURN:
                    self._hear_in_turn(statement, trusted)
                elif statement.position == position:
                    self._hear_aside(statement)
        except Malformed:
            pass  # a misshapen statement outside the log changes nothing

    def _keep(self, statement: Statement, is_new: bool) -> None:
        if is_new:
            self.fresh.append(statement)
            if statement.author != self.me:
                self.journal.append(["heard", statement.data])

    def _hear_in_turn(self, statement: Statement, trusted: bool) -> None:
        slot = Slot(statement.author, statement.rank)
        if self.ledger.step is None or self.pool.current.get(slot) == statement:
            return
        meaning = self.ledger.step.check(statement, trusted=trusted)
        self.pool.remember(statement)
        if isinstance(meaning, Played):
            for passed in meaning.passes:
                self._sort(passed, trusted)
        self.pool.current[slot] = statement
        self.fresh.append(statement)

    def _hear_ballot(self, statement: Statement) -> None:
        is_new = self.box.add(statement, self.ledger)
        self._keep(statement, is_new)
        if is_new:
            self.box.check_consistent(statement)

    def _hear_leave(self, leave: Statement) -> None:
        if leave.position.epoch == self.ledger.position.epoch:
            is_new = self.pool.leaves.get(leave.author) != leave
            self.pool.remember(leave)
            self.box.note_leave(leave)
            self._keep(leave, is_new)

    def _hear_chat(self, chat: Statement) -> None:
        """A rising number keeps a relay from saying someone's old words again."""
        count, text = fields(chat.payload, 2)
        typed(text, str)
        if number(count, 0, 2**63) > self._last_chat.get(chat.author, 0):
            self._last_chat[chat.author] = count
            self.fresh.append(chat)

    def _hear_aside(self, statement: Statement) -> None:
        step, kind, author = self.ledger.step, statement.kind, statement.author
        earlier = self.pool.asides.get((kind, author))
        if kind is Say.HOLD:
            turn = (author, self.ledger.table.game.turn)
            count = number(statement.payload, 1, HOLDS_PER_TURN)
            if not isinstance(step, Act) or count <= self.holds[turn]:
                return
            self.holds[turn] = count
        elif earlier or not belongs_aside(self.ledger, statement):
            return
        self.pool.asides[kind, author] = statement
        if kind in (Say.RESULT, Say.KEY):
            self._keep(statement, is_new=True)
        else:
            self.fresh.append(statement)

    def _advance(self) -> None:
        while not self.final:
            if certificate := self.box.certificate(self.ledger):
                self._rewind(certificate[0].position.height)
                self._append(certificate)
            elif not self.suspects and (entry := self.pool.whole_entry(self.ledger)):
                self._append(entry)
            else:
                return

    def _follow(self, start: int, entries: Sequence[Entry], may_switch: bool) -> None:
        for height, entry in enumerate(entries, start):
            if height > self.ledger.position.height:
                return
            if self.ledger.entries[height : height + 1] == [entry]:
                continue
            if entry and entry[0].kind is Say.VOTE:
                for vote in entry:
                    self.hear(vote)
            elif height == self.ledger.position.height:
                self._extend(entry)
            else:
                for statement in entry:
                    self._sort(statement, trusted=False)
                if may_switch:
                    self._switch(height, entries[height - start :])
            if self.ledger.entries[height : height + 1] != [entry]:
                return

    def _extend(self, entry: Entry) -> None:
        with self._convicting():
            self._append(entry)
            self._advance()

    def _append(self, entry: Entry) -> None:
        self.ledger.append(entry)
        self._file([entry])

    def _file(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            self.journal.append(["entry", [statement.data for statement in entry]])
            self._remember(entry)
        for statement in self.pool.move_on(self.ledger.position):
            self._sort(statement, trusted=False)

    def _remember(self, entry: Entry) -> None:
        for statement in entry:
            with self._convicting():
                if statement.kind is Say.LEAVE:
                    self.box.note_leave(statement)
                if statement.kind is not Say.VOTE:
                    self.pool.remember(statement)

    def _rewind(self, height: int) -> None:
        if height < self.ledger.position.height:
            self.ledger = self.ledger.rewound(height)
            self.journal.append(["rewind", height])

    def _switch(self, height: int, branch: Sequence[Entry]) -> None:
        """After a two-faced peer has split the log, all take the same branch, to vote from it."""
        ledger = self.ledger
        same_epoch = ledger.marks[height].position.epoch == ledger.position.epoch
        plain = all(entry and entry[0].kind is not Say.VOTE for entry in branch)
        if not (self.cheats and same_epoch and plain) or self.final:
            return
        rival = ledger.rewound(height)
        with self._convicting():
            for entry in branch:
                rival.append(entry)
        if (rival.step is None, rival.position) > (ledger.step is None, ledger.position):
            self.ledger = rival
            self.journal.append(["rewind", height])
            self._file(rival.entries[height:])


def belongs_aside(ledger: Ledger, statement: Statement) -> bool:
    """Whether a `ready`, a countersignature or a key is right for the head of this log."""
    step, kind = ledger.step, statement.kind
    if statement.position != ledger.position or statement.author not in ledger.table.members:
        return False
    if kind is Say.READY:
        return isinstance(step, Act) and statement.author == step.slots[-1].peer
    if kind is Say.KEY:
        return step is None and ledger.surrendered_secret(statement) is not None
    return step is None and kind is Say.RESULT


def is_final(ledger: Ledger, countersigners: Set[int]) -> bool:
    """At two peers the winning move is enough, since neither can remove the other."""
    members = len(ledger.table.members)
    return ledger.step is None and (members <= 2 or 2 * len(countersigners) > members)
