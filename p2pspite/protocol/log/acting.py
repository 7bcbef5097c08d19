"""The step where someone moves: passes from the seats ahead, then one move."""

import secrets
from collections.abc import Mapping
from typing import NamedTuple

from p2pspite.common.packing import Malformed
from p2pspite.common.shapes import Shape, shaped
from p2pspite.crypto.ciphertexts import face_of, strip
from p2pspite.crypto.denial import check_denial, deny
from p2pspite.crypto.group import BadProof
from p2pspite.crypto.identity import SIGNATURE_SIZE
from p2pspite.protocol.log.card_steps import ProvenShares, proven_shares, read_shares
from p2pspite.protocol.log.dealer import Dealer
from p2pspite.protocol.log.step import Refusal, Secret, Slot, Step
from p2pspite.protocol.log.table import Table
from p2pspite.protocol.wire.statements import Position, Say, Statement, read, unsigned
from p2pspite.rules import Kind, MalformedMove, Move, Zone
from p2pspite.rules.cards import FACE, is_open
from p2pspite.rules.public import PublicGame
from p2pspite.rules.refusals import why_refused


class _Move(Shape, frozen=True):
    text: str
    passes: list[bytes]  # the signature of each
    openings: ProvenShares
    denials: list[bytes]


class Played(NamedTuple):
    game: PublicGame  # after the move
    faces: dict[int, int]  # the hand cards that it opened
    passes: list[Statement]


class Act(Step):
    """The step of one move and the passes ahead of it.

    A pass has no payload. A move has its notation, the passes, openings and denials.
    """

    kind = Say.ACT
    subject = "a move"

    def __init__(self, table: Table, position: Position, dealer: Dealer) -> None:
        super().__init__(table, position)
        self.dealer = dealer
        self.seats = table.game.window()
        self.slots = [Slot(table.seats[seat].peer, rank) for rank, seat in enumerate(self.seats)]
        self._passes: dict[int, Statement] = {}  # by rank; they need no second check
        self._proofs: dict[tuple[int, Move], tuple[object, object]] = {}

    def is_whole(self, statements: list[Statement]) -> bool:
        return bool(statements) and statements[-1].payload is not None

    def floor(self, rank: int) -> PublicGame:
        """A copy of the game in which the seat of that rank is to decide."""
        game = self.table.game.copy()
        game.give_floor(self.seats[rank])
        return game

    def payload(
        self, rank: int, move: Move, passes: list[Statement], secret: Secret, own: Mapping[int, int]
    ) -> list[object]:
        """What an honest peer says for a legal move. `own` has its hand's faces, by serial."""
        signatures = [statement.signature for statement in passes]
        return [str(move), signatures, *self.proofs(rank, move, secret, own)]

    def proofs(
        self, rank: int, move: Move, secret: Secret, own: Mapping[int, int]
    ) -> tuple[object, object]:
        """The openings and the denials. They do not depend on the passes, so they are kept."""
        if (rank, move) not in self._proofs:
            self._proofs[rank, move] = self._prove(rank, move, secret, own)
        return self._proofs[rank, move]

    def _prove(
        self, rank: int, move: Move, secret: Secret, own: Mapping[int, int]
    ) -> tuple[object, object]:
        slot, game = self.slots[rank], self.floor(rank)
        hidden = game.hidden_hand(game.to_act)
        opened = hidden
        if move.kind is not Kind.SHOW:
            # Always taking the first of equal cards would tell that the earlier ones differ.
            opened = [
                secrets.choice([card for card in hidden if own[card] == face])
                for face in _faces_to_open(game, move)
            ]
        game.reveal({card: own[card] for card in opened})
        context, key = self.context(slot), self.dealer.keys[slot.peer]
        return proven_shares(self.dealer, context, slot.peer, secret, opened), [
            deny(context, secret.x, key, self.dealer.ciphers[card], value)
            for card, value in game.unproven(move)
        ]

    def meaning(self, slot: Slot, statement: Statement, trusted: bool) -> Played | None:
        if statement.payload is None:
            if slot == self.slots[-1]:
                raise Refusal("passed on their own turn")
            if not statement.has_text(self._pass_text(slot)):
                raise Malformed("a pass that is not in its one form")
            self._passes[slot.rank] = statement
            return None
        said = shaped(statement.payload, _Move)
        passes = self._read_passes(slot.rank, said.passes, trusted)
        try:
            move = Move.parse(said.text)
        except MalformedMove:
            raise Malformed("it is not move notation") from None
        if said.text != str(move) and self.table.opening.version > 1:
            raise Malformed("the move is not in its one spelling")
        game = self.floor(slot.rank)
        faces = self._open(slot, game, move, said.openings, trusted)
        if move.kind is Kind.PASS or move not in game.legal_moves():
            raise Refusal(f"made the illegal move `{move}` ({why_refused(game, move)})")
        self._check_denials(slot, game.unproven(move), said.denials, trusted)
        game.notes = []
        game.apply(move)
        return Played(game, faces, passes)

    def apply(self, meanings: Mapping[Slot, Played | None]) -> None:
        for played in filter(None, meanings.values()):
            self.table.game = played.game
            self.table.faces |= played.faces

    def _pass_text(self, slot: Slot) -> bytes:
        return unsigned(slot.peer, Say.ACT, self.position, slot.rank, None)

    def _read_passes(self, rank: int, signatures: list[bytes], trusted: bool) -> list[Statement]:
        """A move carries the passes' signatures, so that moving without them is provable."""
        try:
            if len(signatures) != rank or set(map(len, signatures)) - {SIGNATURE_SIZE}:
                raise Malformed
            pairs = zip(self.slots, signatures, strict=False)
            passes = [self._pass_text(slot) + signature for slot, signature in pairs]
            known = {statement.data: statement for statement in self._passes.values()}
            opening = self.table.opening
            return [known.get(data) or read(opening, data, trusted=trusted) for data in passes]
        except Malformed:
            raise Refusal("moved without a pass from each seat ahead of them") from None

    def _open(
        self, slot: Slot, game: PublicGame, move: Move, openings: ProvenShares, trusted: bool
    ) -> dict[int, int]:
        shares = read_shares(self.dealer, self.context(slot), slot.peer, openings, trusted)
        hidden = set(game.hidden_hand(game.to_act))
        if not shares.keys() <= hidden:
            raise Refusal("played a card that is not in their hand")
        faces = {c: face_of(strip(self.dealer.ciphers[c], [share])) for c, share in shares.items()}
        if move.kind is Kind.SHOW:
            if shares.keys() != hidden:
                raise Refusal("showed their hand but kept a card hidden")
        elif list(faces.values()) != _faces_to_open(game, move):
            raise Refusal(f"made the move `{move}` without holding its card")
        if faces:
            game.reveal(faces)
        return faces

    def _check_denials(
        self, slot: Slot, claims: list[tuple[int, int]], proofs: list[bytes], trusted: bool
    ) -> None:
        if len(proofs) != len(claims):
            raise Refusal("did not prove that they hold no forced card")
        context, key = self.context(slot), self.dealer.keys[slot.peer]
        for (card, value), proof in zip([] if trusted else claims, proofs, strict=False):
            try:
                check_denial(context, key, self.dealer.ciphers[card], value, proof)
            except BadProof:
                raise Refusal(f"sat on a {value}: their proof of not holding one fails") from None


def _faces_to_open(game: PublicGame, move: Move) -> list[int]:
    """The hand cards that a move uses, but for those that everyone has seen already."""
    shown = {card & FACE for card in game.hands[game.to_act] if is_open(card)}
    places = (place for place in (move.source, move.cover) if place and place.zone is Zone.HAND)
    return [place.card for place in places if place.card and place.card not in shown]
