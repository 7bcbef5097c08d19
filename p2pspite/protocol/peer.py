"""An honest peer: what it signs, and when."""

import secrets
from collections.abc import Sequence
from typing import Any

from p2pspite.crypto.group import decode_scalar, encode_scalar, random_scalar
from p2pspite.crypto.identity import Identity
from p2pspite.protocol.acting import Act
from p2pspite.protocol.ballots import Ballot, voters_without
from p2pspite.protocol.dealer import Dealer
from p2pspite.protocol.keying import SEED_SIZE
from p2pspite.protocol.opening import Opening
from p2pspite.protocol.replica import Replica
from p2pspite.protocol.statements import Position, Say, read, sign, unsigned
from p2pspite.protocol.step import Chore, Secret, Slot
from p2pspite.protocol.timing import HOLDS_PER_TURN
from p2pspite.rules import IllegalMove, Move, View
from p2pspite.rules.moves import PASS
from p2pspite.rules.refusals import why_refused


class Peer(Replica):
    def __init__(self, opening: Opening, identity: Identity) -> None:
        super().__init__(opening, [member.key for member in opening.members].index(identity.key))
        self.identity = identity
        self.wanted_out: tuple[int, ...] = ()  # whom this peer's player would go on without
        self.has_left = False
        self.may_sign = True  # False while a restart may have lost something that it signed
        self._secrets: dict[int, Secret] = {}  # by epoch
        self._decided: dict[tuple[Position, int], Move] = {}  # by position and rank
        self._early_passes: set[tuple[Position, int]] = set()  # journalled before their turn
        self._own_faces: dict[int, int] = {}
        self._peeked_with: Dealer | None = None

    def restore(self, records: Sequence[list[Any]]) -> None:
        for kind, *values in records:
            if kind == "secret":
                epoch, x, seed = values
                self._secrets[epoch] = Secret(decode_scalar(x), seed)
            self.has_left |= kind == "left"
        super().restore(records)

    @property
    def secret(self) -> Secret:
        epoch = self.ledger.position.epoch
        if epoch not in self._secrets:
            self._secrets[epoch] = made = self.new_secret()
            self.journal.append(["secret", epoch, encode_scalar(made.x), made.seed])
        return self._secrets[epoch]

    def new_secret(self) -> Secret:
        return Secret(random_scalar(), secrets.token_bytes(SEED_SIZE))

    @property
    def seated(self) -> bool:
        return self.me in self.ledger.table.members and not self.has_left

    @property
    def may_play(self) -> bool:
        return self.seated and not self.suspects and not self.frozen

    @property
    def wish(self) -> tuple[int, ...]:
        """Whom this peer would vote off now. A vote that it has cast cannot be taken back."""
        voted_off = [peer for ballot in self.box.binding(self.ledger) for peer in ballot.removed]
        return self._must_go([*self.wanted_out, *self.suspects, *voted_off])

    @property
    def deadlocked(self) -> bool:
        """Whether there is a proven cheat whom the rest cannot vote off."""
        table = self.ledger.table
        removable = table.agreed and voters_without(table.members, self._must_go(self.suspects))
        return bool(self.suspects) and not removable and self.ledger.step is not None

    def work(self) -> bool:
        """Say one thing that is owed and needs no further decision. False if there is none."""
        if not (self.seated and self.may_sign):
            return False
        for kind, ballot in self.box.answers(self.ledger, self.wish):
            self._cast(kind, ballot)
            return True
        step = self.ledger.step
        if step is None:
            return self._close()
        if isinstance(step, Act):
            return self._say_decided()
        slot = Slot(self.me)
        if not (self.may_play and isinstance(step, Chore) and slot in step.slots):
            return False
        if slot in self.pool.current:
            return False
        if not self._repeat(step.kind, 0):
            self.say(step.kind, step.payload(self.me, self.secret))
        return True

    def propose(self) -> None:
        """Open a ballot for `wish`. It freezes this peer, so wait until all share the wish."""
        ballot = self.box.fresh_ballot(self.ledger, self.wish)
        if ballot and self.seated and self.may_sign:
            self._cast(Say.VOTE, ballot)

    def asked(self) -> int | None:
        """The seat of this peer whose pass or move the table waits for."""
        step = self.ledger.step
        if not isinstance(step, Act) or not self.may_play:
            return None
        passes = self.pool.filled(self.ledger)
        if step.is_whole(passes) or step.slots[len(passes)].peer != self.me:
            return None
        return step.seats[len(passes)]

    @property
    def window_ready(self) -> bool:
        """Whether the active player has chosen, so that the other seats may answer."""
        step = self.ledger.step
        return isinstance(step, Act) and (
            any(self.pool.of_kind(Say.READY)) or step.slots[-1].peer in self.pool.leaves
        )

    def ready(self) -> None:
        """Say that the active seat, which is this peer's, has chosen. It tells nothing else."""
        if self.may_play and not self.window_ready:
            self.say(Say.READY, None, journalled=False)

    def decide(self, seat: int, move: Move) -> None:
        """Settle a seat's answer for good before it is asked. `work` says it when that time comes.

        The slow part is done now: a move is proven, and a pass goes into the journal.
        """
        step, position = self.ledger.step, self.ledger.position
        if not isinstance(step, Act) or not self.may_play:
            return
        rank = step.seats.index(seat)
        if (position, rank) in self._decided or self._has_signed(rank):
            return
        self._check_legal(step, seat, move)
        self._decided[position, rank] = move
        if move is not PASS:
            step.proofs(rank, move, self.secret, self.own_faces())
        # A peer signs its slots in order, as a leave covers only those after the last.
        elif all(self._has_signed(slot.rank) for slot in step.slots[:rank] if slot.peer == self.me):
            self._early_passes.add((position, rank))
            self.journal.append(["signed", self._signed(Say.ACT, None, rank, position)])

    def act(self, move: Move) -> None:
        """Pass or move for the seat that is `asked`. What it has signed or decided stands."""
        step, passes = self.ledger.step, self.pool.filled(self.ledger)
        if not isinstance(step, Act) or (seat := self.asked()) is None:
            raise IllegalMove("It is not your move.")
        rank = len(passes)
        if not (decided := self._decided.get((self.ledger.position, rank))):
            self._check_legal(step, seat, move)
        if self._repeat(Say.ACT, rank):
            return
        if (move := decided or move) is PASS:
            is_early = (self.ledger.position, rank) in self._early_passes
            self.say(Say.ACT, None, rank, journalled=not is_early)
        else:
            self.say(Say.ACT, step.payload(rank, move, passes, self.secret, self.own_faces()), rank)

    @property
    def holds_left(self) -> int:
        return HOLDS_PER_TURN - self.holds[self.me, self.ledger.table.game.turn]

    def hold(self) -> None:
        if self.seated and self.holds_left:
            self.say(Say.HOLD, HOLDS_PER_TURN - self.holds_left + 1, journalled=False)

    def chat(self, count: int, text: str) -> None:
        """`count` must be higher each time, across restarts too."""
        self.say(Say.CHAT, [count, text], journalled=False)

    @property
    def can_hand_over_key(self) -> bool:
        """False during a vote, and until the epoch's keys are agreed."""
        return bool(self.may_play and self.ledger.step and self.ledger.table.dealer)

    def leave(self) -> None:
        """Give up the seat. With a game key to hand over, the rest go on without a vote."""
        self.journal.append(["left", None])  # first, so that no torn journal plays on after it
        if self.can_hand_over_key:
            # A pass in the journal is signed, so the leave must name a slot after it.
            for position, rank in sorted(self._early_passes):
                if position == self.ledger.position:
                    self.say(Say.ACT, None, rank, journalled=False)
            epoch, height, parent = self.ledger.position
            height, rank = max((height, 0), self.pool.first_unsigned(self.me, epoch))
            position = Position(epoch, height, parent)
            self.say(Say.LEAVE, encode_scalar(self.secret.x), rank, position)
        self.has_left = True

    def view(self, seat: int) -> View:
        """What one of this peer's seats knows, as if the decision were with it."""
        step, game = self.ledger.step, self.ledger.table.game
        if isinstance(step, Act):
            game = step.floor(step.seats.index(seat) if seat in step.seats else -1)
        return View(game, seat, self.own_faces())

    def own_faces(self) -> dict[int, int]:
        """The faces, by serial, of the cards that have been dealt to this peer's hands."""
        table = self.ledger.table
        if table.dealer is not self._peeked_with:
            # A rewound log can give the same serials to other cards.
            self._peeked_with, self._own_faces = table.dealer, {}
        if table.dealer and self.me in table.members:
            seats = table.seats_of(self.me)
            hidden = {card for seat in seats for card in table.game.hidden_hand(seat)}
            for card in hidden.difference(self._own_faces):
                if face := table.dealer.peek(card, {self.me: self.secret.x}):
                    self._own_faces[card] = face
        return self._own_faces

    def say(
        self,
        kind: Say,
        payload: object,
        rank: int = 0,
        position: Position | None = None,
        *,
        journalled: bool = True,
    ) -> None:
        data = self._signed(kind, payload, rank, position or self.ledger.position)
        if journalled:
            self.journal.append(["signed", data])
        self.hear(read(self.opening, data, trusted=True), trusted=True)

    def _signed(self, kind: Say, payload: object, rank: int, position: Position) -> bytes:
        return sign(self.opening, self.identity, unsigned(self.me, kind, position, rank, payload))

    def _has_signed(self, rank: int) -> bool:
        position = self.ledger.position
        said = self.pool.said(self.me, position, Say.ACT, rank)
        return said is not None or (position, rank) in self._early_passes

    def _say_decided(self) -> bool:
        decided = self._decided.get((self.ledger.position, len(self.pool.filled(self.ledger))))
        if decided and self.window_ready and self.asked() is not None:
            self.act(decided)
            return True
        return False

    def _check_legal(self, step: Act, seat: int, move: Move) -> None:
        # Passing never looks at the hand, so that it takes the same time whatever is held.
        if move is PASS and seat != step.seats[-1]:
            return
        if move not in (view := self.view(seat)).legal:
            raise IllegalMove(why_refused(view.known, move))

    def _must_go(self, unwanted: Sequence[int]) -> tuple[int, ...]:
        """A vote also names those whose leave still waits for a slot, as they will not sign."""
        members = self.ledger.table.members
        if not set(unwanted) & set(members):
            return ()
        return tuple(peer for peer in members if peer in unwanted or peer in self.pool.leaves)

    def _repeat(self, kind: Say, rank: int) -> bool:
        """If this slot was signed before, say the same bytes again."""
        if earlier := self.pool.said(self.me, self.ledger.position, kind, rank):
            self.hear(earlier, trusted=True)
        return earlier is not None

    def _cast(self, kind: Say, ballot: Ballot) -> None:
        self.say(kind, [ballot.removed, ballot.attempt], position=ballot.position)

    def _close(self) -> bool:
        """Countersign the result; and only once it is final, give up the game key."""
        if (Say.RESULT, self.me) not in self.pool.asides and not self.frozen:
            self.say(Say.RESULT, None)
        elif (Say.KEY, self.me) not in self.pool.asides and self.final:
            self.say(Say.KEY, encode_scalar(self.secret.x))
        else:
            return False
        return True
