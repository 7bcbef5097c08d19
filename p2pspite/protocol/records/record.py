"""A game's record: its parts, and writing one. It holds only what any peer may see."""

from p2pspite.common.shapes import Shape
from p2pspite.common.versions import NEWEST
from p2pspite.protocol.log.evidence import heads_behind
from p2pspite.protocol.log.heads import data_of
from p2pspite.protocol.replica.replica import Replica
from p2pspite.protocol.wire.frames import frame, header
from p2pspite.protocol.wire.journalled import Appended, Aside, Proven
from p2pspite.protocol.wire.statements import Statement

VERSION = NEWEST


class Opened(Shape, frozen=True, tag="opening"):
    opening: bytes


class Agreed(Shape, frozen=True, tag="agreed"):
    """An agreement to the opening that never reached the log."""

    statement: bytes


class Closed(Shape, frozen=True, tag="closing"):
    """A countersignature, a key, or a leave that is not in the log."""

    statement: bytes


class Ended(Shape, frozen=True, tag="end"):
    seal: bytes | None


Part = Opened | Appended | Aside | Proven | Agreed | Closed | Ended


def written(parts: list[Part], version: int) -> bytes:
    """A record has the version of its opening, under whose rules everything in it was signed."""
    return header("record", version) + b"".join(map(frame, parts))


def parts_of(replica: Replica, seal: Statement | None) -> list[Part]:
    head, closings, version = replica.ledger.head, replica.closings, replica.opening.version
    parts: list[Part] = [Opened(replica.opening.data)]
    parts += [Appended(data_of(each.entry)) for each in head.since(0)]
    results = [each.statement for each in closings.results.values() if each.head is head]
    if version == 1:
        parts += _proofs_on_the_log(replica)
        results = [said for said in results if said.author in head.members]
    else:
        aside = {x.hash: x for tip in replica.heads_of_proofs for x in replica.log.off_the_log(tip)}
        parts += [Aside(x.before.hash, data_of(x.entry)) for x in aside.values() if x.before]
        parts += [Proven(cheat.proof) for cheat in replica.cheats.values()]
        parts += [Agreed(said.data) for said in _loose_agreements(replica)]
        gone = replica.ledger.table.gone
        parts += [Closed(s.data) for peer, s in closings.leaves.items() if gone.get(peer) != "left"]
    parts += [Closed(said.data) for said in (*results, *closings.keys.values())]
    return [*parts, Ended(seal.data if seal else None)]


def _proofs_on_the_log(replica: Replica) -> list[Proven]:
    """Version 1 has no place for the other branches that a proof may stand on."""
    return [
        Proven(cheat.proof)
        for cheat in replica.cheats.values()
        if not any(map(replica.log.off_the_log, heads_behind(replica.log.tree, cheat.proof)))
    ]


def _loose_agreements(replica: Replica) -> list[Statement]:
    first_entry = replica.ledger.head.at(1).entry
    peers = range(len(replica.opening.members))
    agreements = (replica.claims.in_slot(peer, (0, 0, 0)) for peer in peers)
    return [said for said in agreements if said and said not in first_entry]
