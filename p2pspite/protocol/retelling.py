"""A record as the messages from which a node would have learnt the same."""

from p2pspite.common.shapes import encode
from p2pspite.protocol.audit import read_opening, read_parts
from p2pspite.protocol.heads import hash_after
from p2pspite.protocol.journalled import Appended, Aside, Proven
from p2pspite.protocol.messages import Branch, Message, Proof, Tell
from p2pspite.protocol.record import Closed
from p2pspite.protocol.statements import id_of


def retell(record: bytes) -> list[bytes]:
    """Raises Damaged. Nothing is checked here: the node checks it all, as from any peer."""
    head = read_opening(record).game_id
    log: list[Message] = []
    proofs: list[Message] = []
    closings: list[Message] = []
    for part, _ in read_parts(record):
        match part:
            case Appended(statements):
                log.append(Branch(head, (statements,)))
                head = hash_after(head, map(id_of, statements))
            case Aside(parent, statements):
                log.append(Branch(parent, (statements,)))
            case Proven(parts):
                proofs.append(Proof(parts))
            case Closed(statement):
                closings.append(Tell(statement))
    # A proof may stand on the log, and the log beyond it may name that proof.
    rounds = 1 + min(len(proofs), len(read_opening(record).members))
    return [*map(encode, [*log, *proofs])] * rounds + [*map(encode, closings)]
