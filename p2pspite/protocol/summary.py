"""What a checked record comes to, in a few hundred bytes."""

from typing import NamedTuple

from p2pspite.common.packing import pack
from p2pspite.common.shapes import Shape
from p2pspite.common.versions import NEWEST
from p2pspite.crypto.group import digest
from p2pspite.protocol.audit import Audit
from p2pspite.protocol.opening import Terms


class SeatSummary(NamedTuple):
    key: bytes  # a bot has its owner's
    name: str
    bot: str | None
    has_signed: bool
    is_lent: bool = False  # then it has its lender's key


class GameSummary(Shape, frozen=True):
    game: bytes
    seats: tuple[SeatSummary, ...]
    rules: str
    is_finished: bool
    winner: int | None = None
    points: int = 0
    is_local: bool = False  # then nobody has signed it, and it has none of the rest
    end: bytes = b""  # the hash of its log
    terms: bytes = b""
    round: int = 0
    has_begun: bool = True
    is_confirmed: bool = False
    is_endorsed: bool = False  # by its winner's countersignature, or in a draw by anyone's
    culprit: int | None = None  # the seat whose cheating stopped it


def terms_id(terms: Terms) -> bytes:
    return digest("terms", pack(terms.to_wire(NEWEST)))


def summarize(found: Audit) -> GameSummary:
    opening, table = found.opening, found.ledger.table
    result = table.result if found.is_finished else None
    signers, winner = found.countersigners, result.winner if result else None
    return GameSummary(
        opening.game_id,
        tuple(
            SeatSummary(opening.members[peer].key, name, bot, peer in found.signers, bool(guest))
            for peer, name, bot, guest in table.seats
        ),
        opening.terms.rules.name,
        is_finished=result is not None,
        winner=winner,
        points=table.points if result else 0,
        end=found.ledger.position.parent,
        terms=terms_id(opening.terms),
        round=opening.terms.round,
        has_begun=found.ledger.head.height > 0,
        is_confirmed=found.is_confirmed,
        is_endorsed=bool(signers) if winner is None else table.seats[winner].peer in signers,
        culprit=table.own_seat(found.fatal.culprit) if found.fatal else None,
    )
