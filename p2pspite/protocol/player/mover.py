"""An honest player's part in ordinary play: what it signs for its seats, and when."""

from collections.abc import Callable

from p2pspite.protocol.log.acting import Act
from p2pspite.protocol.log.dealer import Dealer
from p2pspite.protocol.log.keying import Agree, Commit
from p2pspite.protocol.log.stand_ins import bot_label
from p2pspite.protocol.log.step import RoutineStep, Secret, Slot
from p2pspite.protocol.player.signer import Signer
from p2pspite.protocol.replica.replica import Replica
from p2pspite.protocol.wire.journalled import MadeMove
from p2pspite.protocol.wire.statements import Position, Say, Statement
from p2pspite.rules import IllegalMove, Move, View
from p2pspite.rules.moves import PASS
from p2pspite.rules.refusals import why_refused

_NO_SECRET = Secret(0, b"")


class Mover:
    """Signs a peer's part in ordinary play. The node has it sign only while PLAYING."""

    def __init__(self, replica: Replica, signer: Signer, note: Callable[[MadeMove], None]) -> None:
        self._replica = replica
        self._signer = signer
        self._note = note
        self._me = signer.me
        self._decided_at: Position | None = None
        self._decided: dict[int, Move] = {}  # by rank
        self._chosen_by: dict[int, str] = {}
        self._unsent: list[Statement] = []  # passes that were signed before their turn
        self._own_faces: dict[int, int] = {}
        self._peeked_with: Dealer | None = None

    def work(self) -> bool:
        """Say one thing that is owed and needs no further decision. False if there is none."""
        replica, slot = self._replica, Slot(self._me)
        step, head = replica.ledger.step, replica.ledger.head
        if isinstance(step, Act):
            return self._say_decided(step)
        if (
            not isinstance(step, RoutineStep)
            or slot not in step.slots
            or slot in replica.pool.current
        ):
            return False
        signed = self._signer.signed_at(head, step.kind)
        return self._say(signed or self._signer.claim(head, step.kind, 0, self._chore(step)))

    def asked(self) -> int | None:
        """The seat of this peer whose pass or move the table waits for, unless it has decided."""
        step = self._replica.ledger.step
        if not isinstance(step, Act):
            return None
        passes = self._replica.pool.filled()
        if step.is_whole(passes) or step.slots[rank := len(passes)].peer != self._me:
            return None
        is_decided = rank in self._decided and self._decided_at == step.position
        return None if is_decided else step.seats[rank]

    def ready(self) -> None:
        """Say that the active seat, which is this peer's, has chosen. It tells nothing else."""
        if not self._replica.pool.window_ready:
            self._say(self._signer.remark(Say.READY, self._replica.ledger.position, None))

    def decide(self, seat: int, move: Move, bot: str = "") -> None:
        """Settle a seat's answer for good. `work` says it when its turn in the window comes.

        The slow part is done now: a move is proven, and a pass goes into the journal.
        """
        step, head = self._replica.ledger.step, self._replica.ledger.head
        if not isinstance(step, Act) or seat not in step.seats:
            raise IllegalMove("It is not your move.")
        rank, decided = step.seats.index(seat), self._decisions()
        if step.slots[rank].peer != self._me:
            raise IllegalMove("It is not your move.")
        if rank in decided or self._signer.signed_at(head, Say.ACT, rank):
            return
        self._check_legal(step, seat, move)
        decided[rank], self._chosen_by[rank] = move, bot and bot_label(bot)
        ahead = (slot.rank for slot in step.slots[:rank] if slot.peer == self._me)
        if move is not PASS:
            step.proofs(rank, move, self._secret(), self.own_faces())
        # A peer signs its slots in order, as a leave covers only those after the last.
        elif all(self._signer.signed_at(head, Say.ACT, earlier) for earlier in ahead):
            self._unsent.append(self._signer.claim(head, Say.ACT, rank, None))

    def release_passes(self) -> bool:
        """Before a leave or a restart, which must come after all that this peer has signed."""
        unsent, self._unsent = self._unsent, []
        for statement in unsent:
            self._say(statement)
        return bool(unsent)

    @property
    def holds_left(self) -> int:
        return self._replica.opening.members[self._me].holds - self._held

    @property
    def _held(self) -> int:
        return self._replica.holds[self._me, self._replica.ledger.table.game.turn]

    def hold(self) -> None:
        if self.holds_left:
            self._say(self._signer.remark(Say.HOLD, self._replica.ledger.position, self._held + 1))

    def view(self, seat: int) -> View:
        """What one of this peer's seats knows, as if the decision were with it."""
        step, game = self._replica.ledger.step, self._replica.ledger.table.game
        if isinstance(step, Act):
            game = step.floor(step.seats.index(seat) if seat in step.seats else -1)
        return View(game, seat, self.own_faces())

    def own_faces(self) -> dict[int, int]:
        """The faces, by serial, of the cards that have been dealt to this peer's hands."""
        table = self._replica.ledger.table
        if table.dealer is not self._peeked_with:
            # Another epoch or branch can give the same serials to other cards.
            self._peeked_with, self._own_faces = table.dealer, {}
        secret = self._signer.secret_in(self._replica.ledger)
        if table.dealer and secret and self._me in table.members:
            seats = table.seats_of(self._me)
            hidden = {card for seat in seats for card in table.game.hidden_hand(seat)}
            for card in hidden.difference(self._own_faces):
                if face := table.dealer.peek(card, {self._me: secret.x}):
                    self._own_faces[card] = face
        return self._own_faces

    def _say(self, statement: Statement) -> bool:
        self._replica.hear(statement, trusted=True)
        return True

    def _chore(self, step: RoutineStep) -> object:
        if isinstance(step, Commit):
            return step.payload(self._me, self._signer.secret_to_commit(step.position.epoch))
        return step.payload(self._me, _NO_SECRET if isinstance(step, Agree) else self._secret())

    def _secret(self) -> Secret:
        secret = self._signer.secret_in(self._replica.ledger)
        assert secret, "a node that lacks it has the status KEY_LOST"
        return secret

    def _decisions(self) -> dict[int, Move]:
        if self._decided_at != (position := self._replica.ledger.position):
            self._decided_at, self._decided = position, {}
            del self._unsent[:-1]  # a restart must not name less than the furthest
        return self._decided

    def _say_decided(self, step: Act) -> bool:
        pool, head = self._replica.pool, self._replica.ledger.head
        if not self._decisions():
            return False
        passes = pool.filled()
        rank = len(passes)
        # After a crash the passes may all be in before `ready`, which is then not needed.
        is_open = pool.window_ready or rank == len(step.slots) - 1
        if not is_open or (move := self._decided.get(rank)) is None:
            return False
        payload = None
        if move is not PASS:
            payload = step.payload(rank, move, passes, self._secret(), self.own_faces())
            table = self._replica.ledger.table
            if (seat := table.seats[step.seats[rank]]).bot is None:
                self._note(MadeMove(table.opening.seats.index(seat), self._chosen_by[rank]))
        statement = self._signer.claim(head, Say.ACT, rank, payload)
        self._unsent = [other for other in self._unsent if other.place > statement.place]
        del self._decided[rank]
        return self._say(statement)

    def _check_legal(self, step: Act, seat: int, move: Move) -> None:
        # Passing never looks at the hand, so that it takes the same time whatever is held.
        if move is PASS and seat != step.seats[-1]:
            return
        if move not in (view := self.view(seat)).legal:
            raise IllegalMove(why_refused(view.as_game(), move))
