"""The log, and the one state machine that live play, catching up and audits all run."""

from collections.abc import Sequence
from typing import NamedTuple

from p2pspite.crypto.group import BadProof, decode_scalar, digest, public_key
from p2pspite.packing import Malformed
from p2pspite.protocol.acting import Act
from p2pspite.protocol.ballots import Ballot
from p2pspite.protocol.dealing import Shares, Shuffle
from p2pspite.protocol.keying import Agree, Commit, Reveal
from p2pspite.protocol.opening import Opening
from p2pspite.protocol.statements import IN_TURN, Position, Say, Statement
from p2pspite.protocol.step import Slot, Step
from p2pspite.protocol.table import Table

Entry = tuple[Statement, ...]


class Mark(NamedTuple):
    """How things stood at one height."""

    position: Position
    members: tuple[int, ...]


class Ledger:
    def __init__(self, opening: Opening) -> None:
        self.opening = opening
        self.table = Table(opening)
        self.entries: list[Entry] = []
        self.marks = [Mark(Position(0, 0, opening.game_id), self.table.members)]
        self.step: Step | None = self._next_step()

    @property
    def position(self) -> Position:
        return self.marks[-1].position

    def members_at(self, position: Position) -> tuple[int, ...] | None:
        """None if the position is not on this log."""
        marks = self.marks[position.height : position.height + 1]
        return marks[0].members if marks and marks[0].position == position else None

    def find(self, head: bytes) -> Position | None:
        positions = (mark.position for mark in reversed(self.marks))
        return next((position for position in positions if position.parent == head), None)

    def rewound(self, height: int) -> "Ledger":
        ledger = Ledger(self.opening)
        for entry in self.entries[:height]:
            ledger.append(entry, trusted=True)
        return ledger

    def append(self, entry: Sequence[Statement], *, trusted: bool = False) -> None:
        """Raises Cheat for a statement that is to blame, and Malformed for a misshapen entry."""
        epoch, height, parent = self.position
        try:
            if entry and entry[0].kind is Say.VOTE:
                self._remove(entry)
                epoch += 1
            else:
                self._take_step(list(entry), trusted)
            head = digest("entry", parent, *(statement.id for statement in entry))
            self.entries.append(tuple(entry))
            self.marks.append(Mark(Position(epoch, height + 1, head), self.table.members))
            self.step = self._next_step()
        except BadProof as fault:
            # Only every peer acting together can arrange this.
            raise Malformed(f"an entry after which {fault}") from None

    def surrendered_secret(self, statement: Statement) -> int | None:
        """The author's game secret, if that is what the statement carries."""
        dealer = self.table.dealer
        if dealer is None or statement.position.epoch != self.position.epoch:
            return None
        try:
            x = decode_scalar(statement.payload)
        except BadProof:
            return None
        return x if public_key(x) == dealer.keys.get(statement.author) else None

    def stands_in(self, leave: Statement, slot: Slot) -> bool:
        """A leave names the first slot that its author has not signed, and fills the next one."""
        reached = (leave.position.height, leave.rank) <= (self.position.height, slot.rank)
        return leave.author == slot.peer and reached and bool(self.surrendered_secret(leave))

    def _take_step(self, entry: list[Statement], trusted: bool) -> None:
        step = self.step
        if step is None:
            raise Malformed("an entry after the end of the game")
        meanings, leavers = {}, {}
        for statement in entry:
            if statement.kind is not Say.LEAVE:
                follows = statement.position.parent == self.position.parent
                if not follows or statement.kind not in IN_TURN:
                    raise Malformed("an entry that does not follow the one before it")
                meaning = step.check(statement, trusted=trusted)
                meanings[Slot(statement.author, statement.rank)] = meaning
        if not step.is_whole(entry) or any(step.is_whole(entry[:n]) for n in range(len(entry))):
            raise Malformed("an entry with too few or too many statements")
        for slot, statement in zip(step.slots, entry, strict=False):
            if statement.kind is Say.LEAVE and self.stands_in(statement, slot):
                leavers[slot.peer] = decode_scalar(statement.payload)
            elif statement.kind is Say.LEAVE or (statement.author, statement.rank) != slot:
                raise Malformed("an entry whose statements are not in their slots")
        if self.table.dealer and leavers:
            self.table.dealer.surrendered |= leavers
            self.table.lose(list(leavers), "left")
        step.apply(meanings)

    def _remove(self, votes: Sequence[Statement]) -> None:
        ballot = Ballot.named_by(votes[0])
        if (
            ballot.position != self.position
            or self.step is None
            or tuple(vote.author for vote in votes) != ballot.voters(self.table.members)
            or any(vote.kind is not Say.VOTE or Ballot.named_by(vote) != ballot for vote in votes)
        ):
            raise Malformed("a vote that lacks a voter or a majority")
        self.table.lose(list(ballot.removed), "removed")
        self.table.commitments, self.table.dealer = {}, None

    def _next_step(self) -> Step | None:
        """Do what needs nobody's word, until something does."""
        table, position = self.table, self.position
        while not table.result:
            game, dealer = table.game, table.dealer
            if not table.agreed:
                return Agree(table, position)
            if dealer is None:
                return Reveal(table, position) if table.commitments else Commit(table, position)
            dealer.start_shuffles(game.shuffles)
            game.shuffles = ()
            dealer.finish_shuffles()
            if dealer.passes:
                return Shuffle(table, position, dealer)
            if due := table.due(dealer):
                if (shares := Shares(table, position, dealer, due)).slots:
                    return shares
                shares.apply({})
            elif not game.turn:
                game.begin()
            elif leaving := table.leaving():
                game.leave(leaving)
            else:
                table.file_notes()
                return Act(table, position, dealer)
        table.file_notes()
        return None
